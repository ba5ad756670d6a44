module.exports = require('./clock');
