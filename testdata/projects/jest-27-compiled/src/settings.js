const path = require('path');

module.exports = { folder: path.basename(__dirname), currency: process.env.CURRENCY || 'EUR' };
