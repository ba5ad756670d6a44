test('reads the currency', () => {
  jest.resetModules();
  process.env.CURRENCY = 'SEK';
  expect(require('../src/settings').currency).toBe('SEK');
});
