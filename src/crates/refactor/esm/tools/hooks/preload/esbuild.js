require('esbuild-register/dist/node').register({
  format: 'cjs',
  target: `node${process.versions.node}`,
});
