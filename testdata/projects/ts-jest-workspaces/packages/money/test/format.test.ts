import { format } from '../src';

test('formats', () => expect(format(150)).toBe('1.50 EUR'));
