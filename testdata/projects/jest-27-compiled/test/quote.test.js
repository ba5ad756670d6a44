const Bank = require('../src/bank');
const { describeRate } = require('../src/quote');

jest.mock('../src/bank');
jest.mock('../src/settings', () => ({ ...jest.requireActual('../src/settings'), currency: 'NOK' }));

test('asks the bank', () => {
  Bank.prototype.rate.mockReturnValue(2);
  expect(describeRate()).toBe('src 2');
});
