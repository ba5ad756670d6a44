const assert = require('node:assert');
const barrel = require('./index.js');

assert.equal(barrel.upper('a'), 'A');
