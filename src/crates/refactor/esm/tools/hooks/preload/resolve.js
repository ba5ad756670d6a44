// An import of './a.js' means a.ts.
const { _resolveFilename } = Module;
Module._resolveFilename = function (request, parent, ...rest) {
  try {
    return _resolveFilename.call(this, request, parent, ...rest);
  } catch (error) {
    if (!request.endsWith('.js') || !isCompiled(parent?.filename)) throw error;
    return Module._resolveFilename(request.slice(0, -'.js'.length), parent, ...rest);
  }
};
