import t from 'tap';
import { convert, name } from '../../src';

t.same([name(), convert({ amount: 2, currency: 'EUR' })], ['exchange', 4]);
t.equal(t.mock('../../src/price', { '../../src/rates': { rate: () => 7 } }).convert({ amount: 2, currency: 'EUR' }), 14);
