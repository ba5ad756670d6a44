const assert = require('node:assert');
const { test } = require('node:test');
const sizes = require('..');

test('formats', () => assert.equal(sizes.default(1024), '1 kB'));
test('parses', () => assert.equal(sizes.parse('2 B'), 2));
