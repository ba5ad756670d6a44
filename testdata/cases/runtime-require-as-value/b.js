exports.z = 1;
exports.y = 2;
