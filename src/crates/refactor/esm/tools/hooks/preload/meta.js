// CommonJS has no `import.meta`. Its stand-in has the same length, so source maps stay right.
const { _compile } = Module.prototype;
Module.prototype._compile = function (code, filename, ...rest) {
  if (isCompiled(filename)) {
    const url = require('node:url').pathToFileURL(filename).href;
    this.meta = { url, filename, dirname: this.path };
    code = code.replace(/\bimport\.meta(?=\.(url|filename|dirname)\b)/g, 'module.meta');
  }
  return _compile.call(this, code, filename, ...rest);
};
