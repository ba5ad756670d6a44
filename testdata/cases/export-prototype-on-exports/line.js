exports.Line = function Line() { this.n = 3; };
exports.Line.prototype.len = function () { return this.n; };
