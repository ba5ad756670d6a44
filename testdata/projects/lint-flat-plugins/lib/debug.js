'use strict';

// eslint-disable-next-line n/no-unpublished-require
const ms = require('ms');

module.exports = (time) => ms(time);
