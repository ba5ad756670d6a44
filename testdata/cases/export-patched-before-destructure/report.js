const { now } = require('./clock');
module.exports = () => now();
