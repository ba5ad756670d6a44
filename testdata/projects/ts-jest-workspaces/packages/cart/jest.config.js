module.exports = { ...require('../../jest.config.base'), displayName: 'cart' };
