const { motto } = require('..');

test('the build finds its data', () => {
  expect(motto()).toBe('Be brief.');
});
