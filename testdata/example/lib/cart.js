'use strict';

const { parseMoney } = require('./money');

class Cart {
  constructor(currency = 'EUR') {
    this.currency = currency;
    this.items = [];
  }

  add(name, price) {
    this.items.push({ name, amount: parseMoney(price, this.currency) });
    return this;
  }

  get total() {
    return this.items.reduce((sum, item) => sum + item.amount, 0);
  }
}

module.exports = Cart;
