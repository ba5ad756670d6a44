const path = require('path');

const root = path.join(__dirname, '..');

module.exports = {
  target: 'node',
  entry: { server: path.join(root, 'src', 'server.js') },
  output: { path: path.join(root, 'dist'), filename: '[name].js', clean: true },
  externals: { 'upper-case': 'commonjs upper-case' },
  resolve: { alias: { '~': path.join(root, 'src') } },
  module: {
    rules: [{ test: /\.js$/, include: path.join(root, 'src'), loader: 'babel-loader' }],
  },
};
