const { open } = require('../src/desk');
const log = require('../src/log');
const Table = require('../src/table');
const tickets = require('../src/tickets');

jest.mock('../src/tickets', () => {
  const mockTickets = { insert: jest.fn(() => 4) };
  if (process.env.STARTED) return mockTickets;
  return {};
});
jest.mock('../src/clock');
jest.mock('../src/words', () => ({
  ...jest.requireActual('../src/words'),
  shorten: () => 'short',
}));
jest.mock('uuid', () => ({ v4: () => 'u1' }));

test('opens a ticket', () => {
  expect(open('No power')).toEqual({ id: 'u1', number: 4, title: 'short', copy: 'on screen' });
  expect(log.info).toHaveBeenCalledWith('12 No power');
  expect(tickets.insert).toBe(jest.requireMock('../src/tickets').insert);
  expect(new Table().insert('a')).toBe(1);
});

test('prints money', () => {
  expect({ cents: 5 }).toMatchInlineSnapshot(`5 ct`);
});
