const a = require('./a');

exports.odd = (n) => n !== 0 && a.even(n - 1);
exports.label = 'b';
