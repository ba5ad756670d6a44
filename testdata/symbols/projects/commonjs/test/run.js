const assert = require('assert');
const { open, parse: parseField } = require('..');
const separator = require('../lib/codec/text').separator;

assert.deepStrictEqual(open('rows.csv').rows, [['a', 1], ['b', 2]]);
assert.strictEqual(parseField(separator), ',');
console.log('ok');
