if (typeof Object.assign === 'function') {
  module.exports = Object.assign;
  return;
}
// Old engines only.
module.exports = function shim(a, b) { for (var k in b) a[k] = b[k]; return a; };
