exports.min = 1;
exports.max = 9;
