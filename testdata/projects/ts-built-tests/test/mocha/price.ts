import assert from 'assert';
import { convert, name } from '../../src';

it('converts', () => {
  assert.deepStrictEqual([name(), convert({ amount: 2, currency: 'EUR' })], ['exchange', 4]);
});
