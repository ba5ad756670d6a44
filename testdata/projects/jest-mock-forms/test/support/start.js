const { shorten } = require('../../src/words');

module.exports = async () => {
  process.env.STARTED = shorten('started');
};
