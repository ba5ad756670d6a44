const Table = require('./table');

const open = (name) => new Table(name);

module.exports = { open, parse: require('./codec/number').parse };
