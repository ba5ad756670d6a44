'use strict';
const pad = require('./lib/pad.js');
const {upper} = require('./lib/case.js');

module.exports = {pad, upper, names: require('./lib/names.js')};
