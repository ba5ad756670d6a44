try {
  module.exports = require('./build/Release/hash.node');
} catch (e) {
  module.exports = require('./fallback');
}
