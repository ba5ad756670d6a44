const b = require('./b');
module.exports = { name: 'a', viaB: () => b.peek() };
