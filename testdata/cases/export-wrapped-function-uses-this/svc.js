const wrap = fn => function (...args) { this.calls = (this.calls || 0) + 1; return fn.apply(this, args); };
exports.a = wrap(function () { return this.calls; });
