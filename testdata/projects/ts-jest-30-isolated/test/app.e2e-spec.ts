import { existsSync } from 'node:fs';
import { greet } from 'src/greeter';

it('ran the global setup', () => {
  expect(process.env.GREETING).toBe(greet('setup'));
  expect(existsSync(`${__dirname}/start.ts`)).toBe(true);
});
