import { expect, it, vi } from 'vitest';
import * as rates from '../../src/rates';
import { load } from '../../src/store';
import { convert, name } from '../../src';

vi.mock('fs-extra', () => ({ readJson: async () => 'mocked' }));

it('takes a spy and a mock', async () => {
  vi.spyOn(rates, 'rate').mockReturnValue(5);
  expect([name(), convert({ amount: 2, currency: 'EUR' }), await load(__filename)]).toEqual(['exchange', 10, 'mocked']);
});
