exports.b = 2;
exports.a = 1;
