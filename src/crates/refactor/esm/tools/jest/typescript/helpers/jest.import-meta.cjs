// ts-jest compiles to CommonJS, which has other names for what is in import.meta.
const names = {
  dirname: '__dirname',
  filename: '__filename',
  url: `require('url').pathToFileURL(__filename).href`,
};

function factory({ configSet }) {
  const ts = configSet.compilerModule;
  const { ImportKeyword } = ts.SyntaxKind;
  return (context) => {
    function visit(node) {
      const keyword = node.expression?.keywordToken;
      const name = keyword === ImportKeyword && names[node.name?.text];
      if (name) {
        return ts.factory.createIdentifier(name);
      }
      return ts.visitEachChild(node, visit, context);
    }
    return visit;
  };
}

module.exports = { name: 'import-meta', version: 1, factory };
