const { deprecate } = require('util');
exports.rate = 2;
exports.total = deprecate(function () { return this.rate * 3; }, 'old');
