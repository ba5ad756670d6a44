[exports.a, exports.b] = [1, 2];
({ x: module.exports.c } = { x: 3 });
exports.d = 4, exports.e = 5;
