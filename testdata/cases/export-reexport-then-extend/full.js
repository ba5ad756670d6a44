module.exports = require('./core');
module.exports.extra = () => 'extra';
