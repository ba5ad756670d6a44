const total = require('../lib/total');
const tax = require('../lib/tax');

test('adds the tax', () => {
  vi.spyOn(tax, 'rate').mockReturnValue(1);
  expect(total(4)).toBe(8);
});
