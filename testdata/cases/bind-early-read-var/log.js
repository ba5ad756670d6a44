module.exports = function log(m) { return '[' + m + ']'; };
