const path = require('path');
const defaults = require('./defaults.json');

module.exports = {
  delay: Number(process.env.DELAY || defaults.delay),
  outbox: path.join(__dirname, 'outbox.txt'),
};
