const { help } = require('./b');
exports.log = () => 'log';
exports.run = () => help();
