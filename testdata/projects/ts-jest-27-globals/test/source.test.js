jest.mock('../src/motto', () => ({ motto: () => 'psst' }));

const { shout } = require('../src/shout');

test('JavaScript mocks TypeScript', () => {
  expect(shout()).toBe('tower: PSST');
});
