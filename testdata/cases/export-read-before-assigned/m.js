exports.cache = exports.cache || {};
function probe() { return typeof exports.later; }
exports.seen = probe();
exports.early = typeof exports.fn;
exports.later = 1;
exports.fn = function fn() {};
