// © André
exports.n = require('./n');
