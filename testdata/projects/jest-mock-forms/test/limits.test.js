function load(maxOpen) {
  jest.resetModules();
  process.env.MAX_OPEN = maxOpen;
  return require('../src/limits');
}

afterEach(() => {
  delete process.env.MAX_OPEN;
});

test.each(['1', '2'])('reads %s', (text) => {
  expect(load(text).maxOpen).toBe(Number(text));
});

test('refuses none', () => {
  expect(() => load('0')).toThrow('positive');
});

test('has a default', () => {
  jest.resetModules();
  expect(() => require('../src/limits')).not.toThrow();
  jest.isolateModules(() => {
    const { maxOpen } = require('../src/limits');
    expect(maxOpen).toBe(3);
  });
});

test('reports with other tickets', function () {
  jest.resetModules();
  jest.doMock('../src/tickets', () => ({ count: () => 9 }));
  const report = require('../src/report');
  expect(report()).toBe('9 open');
});
