import { stamp } from './stamp';

jest.mock('./clock', () => ({ now: () => 7 }));

test('stamps', () => expect(stamp()).toBe('swc at 7'));
