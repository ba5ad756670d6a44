const assert = require('node:assert/strict');
const test = require('node:test');
const { greet } = require('../src/words');

test('greets', () => assert.equal(greet(), 'HELLO'));
