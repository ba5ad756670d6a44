const add = require('util-x');
const { two } = require('util-x/consts');
module.exports = () => add(two, 1);
