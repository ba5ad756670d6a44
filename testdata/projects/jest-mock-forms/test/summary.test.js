jest.mock('../src/tickets', () => ({ insert: jest.fn(() => 1), count: jest.fn(() => 2) }));
jest.mock('../src/clock');

describe('two importers', () => {
  const summary = require('../src/summary');
  const { count, insert } = require('../src/tickets');

  test('get the same mock', () => {
    expect(summary('No power')).toBe('1 of 2 open');
    expect([count.mock.calls.length, insert.mock.calls.length]).toEqual([1, 1]);
  });
});
