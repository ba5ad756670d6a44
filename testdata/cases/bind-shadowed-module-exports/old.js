var exports = module.exports = function () { return exports.level; };
exports.level = 3;
