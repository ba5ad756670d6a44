'use strict';

const currencies = require('./currencies.json');

// Amounts are whole numbers of the smallest unit, so sums are exact.
exports.parseMoney = function parseMoney(text, currency) {
  return Math.round(Number(text) * 10 ** currencies[currency].decimals);
};

exports.formatMoney = function formatMoney(amount, currency) {
  const { symbol, decimals } = currencies[currency];
  return symbol + (amount / 10 ** decimals).toFixed(decimals);
};
