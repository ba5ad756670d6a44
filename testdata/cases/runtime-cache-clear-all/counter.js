exports.n = 0;
