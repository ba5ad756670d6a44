import { rate } from '../lib/tax';

vi.mock('../lib/tax', () => ({ rate: () => 0 }));

test('is mocked', () => expect(rate()).toBe(0));
