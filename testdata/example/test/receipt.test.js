'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { test } = require('node:test');
const { Cart, formatMoney } = require('..');

test('sums without rounding errors', () => {
  assert.equal(new Cart().add('a', '0.10').add('b', '0.20').total, 30);
});

test('formats each currency with its own decimals', () => {
  assert.equal(formatMoney(1250, 'USD'), '$12.50');
  assert.equal(formatMoney(1250, 'JPY'), '¥1250');
});

test('the command prints a receipt', () => {
  const bin = path.join(__dirname, '../bin/receipt.js');
  const output = execFileSync(bin, ['tea=3.50', 'scone=2.25'], { encoding: 'utf8' });
  assert.match(output, /^Total +€5\.75$/m);
});
