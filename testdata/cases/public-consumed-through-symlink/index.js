const util = require('./lib/util');
module.exports = function pub() { return util.a(); };
module.exports.version = '1';
