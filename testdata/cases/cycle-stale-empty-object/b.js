const a = require('./a');
module.exports = { peek: () => typeof a.name };
