const assert = require('node:assert/strict');
const test = require('node:test');
const Box = require('..');

test('draws', () => assert.equal(new Box().draw(), '[]'));
