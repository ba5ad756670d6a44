'use strict';

const assert = require('node:assert');
const book = require('..');
const debug = require('../lib/debug');

assert.match(book(), /1 64$/);
assert.equal(book.describe(), 1);
assert.equal(debug(60000), '1m');
console.log('3 passing');
