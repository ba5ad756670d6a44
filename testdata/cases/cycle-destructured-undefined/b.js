const { log } = require('./a');
exports.help = () => (log ? log() : 'no logger');
