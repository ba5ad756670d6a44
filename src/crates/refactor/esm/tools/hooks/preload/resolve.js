// This package is made of ES modules, and a hook on `require` runs its TypeScript compiled to
// CommonJS. This file loads with the hook, and bridges the two. The build does not use it.
const Module = require('node:module');

const isTypeScript = (file) => /\.tsx?$/.test(file);

// An import of './a.js' means a.ts.
const { _resolveFilename } = Module;
Module._resolveFilename = function (request, parent, ...rest) {
  try {
    return _resolveFilename.call(this, request, parent, ...rest);
  } catch (error) {
    if (!request.endsWith('.js') || !isTypeScript(parent?.filename)) throw error;
    return Module._resolveFilename(request.slice(0, -'.js'.length), parent, ...rest);
  }
};
