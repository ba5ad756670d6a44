const { v4 } = require('uuid');
const log = require('./log');
const { print } = require('./printer');
const tickets = require('./tickets');
const { shorten, stamp } = require('./words');

function open(title) {
  log.info(stamp(title));
  return { id: v4(), number: tickets.insert(title), title: shorten(title), copy: print() };
}

module.exports = { open };
