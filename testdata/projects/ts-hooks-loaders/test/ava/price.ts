import test from 'ava';
import { convert, name } from '../../src';

test('converts', (t) => {
  t.deepEqual([name(), convert({ amount: 2, currency: 'EUR' })], ['exchange', 4]);
});
