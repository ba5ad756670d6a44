import { shown } from '../src/tax';

test('takes the stub', () => expect(shown(1000)).toBe('5.00 EUR'));
