module.exports = require('require-dir-x')(module);
