try {
  JSON.parse('{');
  module.exports = { kind: 'fast' };
} catch (e) {
  module.exports.kind = 'slow';
}
