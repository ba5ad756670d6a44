module.exports = require('./table');
