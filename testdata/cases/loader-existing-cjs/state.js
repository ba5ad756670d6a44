exports.n = 0;
exports.a = 0;
