const a = require('./current/state');
const b = require('./v2/state');
const { n } = require('./alias');
console.log(a === b, n);
