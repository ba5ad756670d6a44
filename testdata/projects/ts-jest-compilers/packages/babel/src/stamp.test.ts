import { stamp } from './stamp';

jest.mock('./clock', () => ({ now: () => 7 }));

test('stamps', () => expect(stamp()).toBe('babel at 7'));
