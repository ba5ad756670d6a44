exports = module.exports = createApplication;
function createApplication() { return { ok: exports.version }; }
exports.app = require('./app');
exports.version = 4;
