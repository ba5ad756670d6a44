(function () {
  module.exports = `x
    y`;
})();
