'use strict';

const fs = require('node:fs');
const path = require('node:path');
const money = require('./money');

const template = fs.readFileSync(path.join(__dirname, '../templates/receipt.txt'), 'utf8');

function render(cart) {
  const line = (name, amount) => name.padEnd(12) + money.formatMoney(amount, cart.currency).padStart(8);
  const fields = {
    items: cart.items.map((item) => line(item.name, item.amount)).join('\n'),
    total: line('Total', cart.total),
  };
  return template.replace(/{(\w+)}/g, (_, name) => fields[name]);
}

module.exports = { render };
