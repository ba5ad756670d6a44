// Jest runs CommonJS, so TypeScript turns ES modules into that as Babel reads them.
const ts = require('typescript');

const compilerOptions = {
  esModuleInterop: true,
  module: 'commonjs',
  target: 'esnext',
};

function parserOverride(code, options, parse) {
  if (!/^(import|export)\b/m.test(code)) {
    return undefined;
  }
  const settings = { compilerOptions, fileName: 'module.js' };
  return parse(ts.transpileModule(code, settings).outputText, options);
}

module.exports = () => ({ parserOverride });
