var __dirname = __dirname || 'browser';
module.exports = require('path').basename(__dirname);
