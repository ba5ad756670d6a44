const { setTimeout } = require('timers');
const config = require('./config');
const mailer = require('./mailer');
const Reminder = require('./reminder');

/**
 * @param {string} text
 * @param {(receipt: mailer.Receipt) => void} done
 */
module.exports = function schedule(text, done) {
  setTimeout(() => done(mailer.send(new Reminder(text))), config.delay);
};
