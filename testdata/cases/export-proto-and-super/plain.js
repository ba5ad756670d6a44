module.exports = { __proto__: require('./base'), own: 2 };
