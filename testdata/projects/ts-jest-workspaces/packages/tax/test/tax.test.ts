import { tax } from '../src/tax';

test('takes the stub', () => expect(tax(10)).toBe(5));
