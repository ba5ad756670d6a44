// Jest loads some files without moduleNameMapper, where './a.js' would not find a.ts.
function factory({ configSet }) {
  const ts = configSet.compilerModule;
  return (context) => {
    function visit(node) {
      const callee = node.expression;
      const path = callee?.text === 'require' && node.arguments?.[0];
      const match = /^(\..*)\.js$/.exec(path?.text);
      if (match) {
        const stem = ts.factory.createStringLiteral(match[1]);
        return ts.factory.createCallExpression(callee, [], [stem]);
      }
      return ts.visitEachChild(node, visit, context);
    }
    return visit;
  };
}

module.exports = { name: 'extensions', version: 1, factory };
