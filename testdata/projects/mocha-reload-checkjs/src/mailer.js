const fs = require('fs');
const config = require('./config');

/** @typedef {{ sent: boolean }} Receipt */

/**
 * @param {import('./reminder')} reminder
 * @returns {Receipt}
 */
exports.send = (reminder) => {
  fs.appendFileSync(config.outbox, reminder.text);
  return { sent: true };
};
