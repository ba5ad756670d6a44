const b = require('./b');

exports.even = (n) => n === 0 || b.odd(n - 1);
exports.label = 'a';
