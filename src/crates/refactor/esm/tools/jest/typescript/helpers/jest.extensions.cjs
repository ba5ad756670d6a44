// Jest loads some files without moduleNameMapper, where './a.js' would not find a.ts.
function factory({ configSet }) {
  const ts = configSet.compilerModule;
  return (context) => {
    function visit(node) {
      if (ts.isCallExpression(node) && node.expression.text === 'require') {
        const match = /^(\..*)\.js$/.exec(node.arguments[0].text);
        if (match) {
          const path = ts.factory.createStringLiteral(match[1]);
          return ts.factory.createCallExpression(node.expression, [], [path]);
        }
      }
      return ts.visitEachChild(node, visit, context);
    }
    return visit;
  };
}

module.exports = { name: 'extensions', version: 1, factory };
