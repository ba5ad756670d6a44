import * as mottos from '@/motto';
import { shout } from '@/shout';

test('a spy on the namespace reaches the importer', () => {
  jest.spyOn(mottos, 'motto').mockReturnValue('hush');
  expect(shout()).toBe('tower: HUSH');
  expect(process.env.PLACE).toBe('custom');
});
