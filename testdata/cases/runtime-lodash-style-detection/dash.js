;(function () {
  var freeExports = typeof exports == 'object' && exports && !exports.nodeType && exports;
  var freeModule = freeExports && typeof module == 'object' && module && !module.nodeType && module;
  function _(v) { return [v]; }
  if (freeModule) { (freeModule.exports = _)._ = _; freeExports._ = _; } else { globalThis._ = _; }
}.call(this));
