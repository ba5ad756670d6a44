function inner(n) { return 'hi ' + n; }
exports.greet = function (name) { name = name || 'you'; return inner.apply(null, arguments); };
exports.clamp = function (n) { if (n > 10) arguments[0] = 10; return n; };
