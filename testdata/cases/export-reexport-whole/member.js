module.exports = require('./lib/core').one;
