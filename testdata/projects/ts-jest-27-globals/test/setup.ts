jest.mock('os');
