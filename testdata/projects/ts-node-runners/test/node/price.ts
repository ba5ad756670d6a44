import assert from 'assert';
import { test } from 'node:test';
import { convert, name } from '../../src';

test('converts', () => {
  assert.deepStrictEqual([name(), convert({ amount: 2, currency: 'EUR' })], ['exchange', 4]);
});
