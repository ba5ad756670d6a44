const assert = require('node:assert/strict');
const test = require('node:test');
const twice = require('../src');

test('doubles', () => assert.equal(twice(4), 8));
