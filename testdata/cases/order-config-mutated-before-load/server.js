const { port } = require('./config');
module.exports = { port };
