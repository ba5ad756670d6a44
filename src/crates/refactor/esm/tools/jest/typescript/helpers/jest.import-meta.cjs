// ts-jest compiles to CommonJS, which has other names for what is in import.meta.
const names = {
  dirname: '__dirname',
  filename: '__filename',
  url: `require('url').pathToFileURL(__filename).href`,
};

function factory({ configSet }) {
  const ts = configSet.compilerModule;
  return (context) => {
    function visit(node) {
      if (ts.isPropertyAccessExpression(node)) {
        const name = names[node.name.text];
        if (name && node.expression.keywordToken === ts.SyntaxKind.ImportKeyword) {
          return ts.factory.createIdentifier(name);
        }
      }
      return ts.visitEachChild(node, visit, context);
    }
    return visit;
  };
}

module.exports = { name: 'import-meta', version: 1, factory };
