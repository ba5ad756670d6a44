import { total } from '../src/total';

test('adds', () => expect(total([100, 200])).toBe('3.00 EUR'));
