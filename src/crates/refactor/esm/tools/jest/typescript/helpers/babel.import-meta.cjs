// Jest runs CommonJS, which has other names for what is in import.meta.
const names = {
  dirname: '__dirname',
  filename: '__filename',
  url: `require('url').pathToFileURL(__filename).href`,
};

function MetaProperty({ node, parent, parentPath }) {
  const name = parent.property && names[parent.property.name];
  if (name && node.meta.name === 'import') {
    parentPath.replaceWithSourceString(name);
  }
}

module.exports = () => ({ visitor: { MetaProperty } });
