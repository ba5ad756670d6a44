module.exports = Object.freeze({
  count: 0,
  bump() {
    module.exports.count++;
  },
});
