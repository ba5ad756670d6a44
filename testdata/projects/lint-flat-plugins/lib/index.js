'use strict';

const uuid = require('uuid');
const { version } = require('../package.json');
const pages = require('./pages');

function book() {
  return `${version} ${uuid.NIL} ${pages.first()} ${pages.last()}`;
}

book.home = __dirname;
book.describe = () => require('./pages').first(); // eslint-disable-line n/global-require

module.exports = book;
