'use strict';
const path = require('node:path');

module.exports = ['a', path.basename(__dirname)];
