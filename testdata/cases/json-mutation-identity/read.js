const cfg = require('./cfg');
module.exports = () => cfg;
