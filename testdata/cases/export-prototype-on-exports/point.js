module.exports = function (x) {
  if (!(this instanceof module.exports)) return new module.exports(x);
  this.x = x;
};
module.exports.prototype.double = function () { return this.x * 2; };
