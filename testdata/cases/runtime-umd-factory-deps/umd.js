(function (root, factory) {
  if (typeof define === 'function' && define.amd) {
    // AMD
    define(['./add'], factory);
  } else if (typeof module === 'object' && module.exports) {
    // Node
    module.exports = factory(require('./add'));
  } else {
    // Browser
    root.umd = factory(root.add);
  }
}(typeof self !== 'undefined' ? self : this, function (add) {
  return { twice: function (n) { return add(n, n); } };
}));
