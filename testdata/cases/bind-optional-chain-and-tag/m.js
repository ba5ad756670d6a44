exports.tag = (s, v) => s[0] + v;
exports.n = 2;
