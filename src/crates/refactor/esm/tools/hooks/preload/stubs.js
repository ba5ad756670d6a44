// proxyquire and the like resolve an import themselves, so they are shown './a' for './a.js'.
const { _compile: run } = Module.prototype;
Module.prototype._compile = function (code, filename, ...rest) {
  if (isCompiled(filename)) {
    const load = this.require.bind(this);
    this.require = (request) => load(request.replace(/^(\..*)\.js$/, '$1'));
  }
  return run.call(this, code, filename, ...rest);
};
