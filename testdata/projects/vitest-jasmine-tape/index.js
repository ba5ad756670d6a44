const total = require('./lib/total');
const { rate } = require('./lib/tax');

module.exports = { total, rate };
