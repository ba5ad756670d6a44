jest.mock('../../src/log', () => ({
  info: jest.fn(),
}));
