module.exports = { get: jest.fn(async () => ({ data: 21 })) };
