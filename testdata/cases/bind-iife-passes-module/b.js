(function (module) {
  module.exports = function (n) { return n * 2; };
})(module);
