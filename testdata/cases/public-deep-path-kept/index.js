exports.t = require('./template');
exports.p = require('./plain');
