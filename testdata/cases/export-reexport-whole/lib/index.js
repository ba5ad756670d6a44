module.exports = require('./core');
