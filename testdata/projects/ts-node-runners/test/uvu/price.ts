import assert from 'assert';
import { test } from 'uvu';
import { convert, name } from '../../src';

test('converts', () => {
  assert.deepStrictEqual([name(), convert({ amount: 2, currency: 'EUR' })], ['exchange', 4]);
});
test.run();
