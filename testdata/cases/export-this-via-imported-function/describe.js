module.exports = function () { return this.label; };
