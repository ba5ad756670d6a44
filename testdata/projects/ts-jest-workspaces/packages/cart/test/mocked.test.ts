import { format } from '@shop/money';
import { total } from '../src/total';

jest.mock('@shop/money');

test('automocks a sibling', () => {
  total([1, 2]);
  expect(format).toHaveBeenCalledWith(3);
});
