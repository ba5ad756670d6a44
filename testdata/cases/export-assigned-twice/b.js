exports.n = 1;
exports.first = exports.n;
exports.n = 2;
exports.n++;
