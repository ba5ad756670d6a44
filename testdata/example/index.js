'use strict';

const Cart = require('./lib/cart');
const { formatMoney } = require('./lib/money');
const { render } = require('./lib/render');

module.exports = { Cart, formatMoney, render };
