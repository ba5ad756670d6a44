process.env.FRESH_LEVEL = 'debug';
const logger = require('logger');
global.booted = true;
module.exports = logger.level;
