process.env.FRESH_M = 'm';
exports.mode = require('./mode');
