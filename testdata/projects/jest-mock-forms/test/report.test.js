jest.mock('../src/tickets');

const report = require('../src/report');
const tickets = require('../src/tickets');

test('counts', () => {
  tickets.count.mockReturnValue(2);
  expect(report()).toBe('2 open');
  expect(tickets.insert('inherited')).toBeUndefined();
});

test('starts with clear mocks', () => expect(tickets.count).not.toHaveBeenCalled());
