module.exports = { __proto__: require('./base'), hello() { return super.hello() + '+child'; } };
