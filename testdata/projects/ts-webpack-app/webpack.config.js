module.exports = {
  mode: 'none',
  target: 'node',
  entry: './src/main.ts',
  module: { rules: [{ test: /\.ts$/, loader: 'ts-loader' }] },
  resolve: { extensions: ['.ts', '.js'] },
};
