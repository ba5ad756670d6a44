#!/usr/bin/env node
'use strict';

const { Cart, render } = require('..');

// Usage: receipt tea=3.50 scone=2.25
const cart = new Cart(process.env.CURRENCY);
for (const item of process.argv.slice(2)) {
  cart.add(...item.split('='));
}
process.stdout.write(render(cart));
