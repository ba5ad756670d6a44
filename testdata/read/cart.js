'use strict';
const path = require('node:path');
const { parse } = require('./money');

const LIMIT = 10;

/** A customer's items. */
class Cart extends Base {
  items = [];

  // Also counts what is reserved.
  get size() {
    return this.items.length;
  }

  set size(value) {
    this.items.length = value;
  }

  async total(currency) {
    const local = 1;
    const round = (value) => Math.round(value);
    return round(local);
  }
}

function total(cart) {
  return cart.total();
}

Cart.prototype.clear = function () {
  this.items = [];
};

describe('the cart', () => {
  it('is empty', () => {});
});

module.exports = {
  Cart,
  empty() {},
  full: () => LIMIT,
};
