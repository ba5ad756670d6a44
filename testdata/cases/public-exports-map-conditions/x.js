module.exports = class X { k = 1; };
