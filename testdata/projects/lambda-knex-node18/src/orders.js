const money = require('./money');

module.exports.total = async ({ prices }) => ({ body: money(prices.reduce((a, b) => a + b)) });
