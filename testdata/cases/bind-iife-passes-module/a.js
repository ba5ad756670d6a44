(function (exports) {
  exports.one = function () { return 1; };
})(typeof exports === 'undefined' ? (this.lib = {}) : exports);
