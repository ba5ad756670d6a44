exports.zebra = 1;
exports.apple = 2;
exports.mango = 3;
