const a = require('./styles');
const b = require('./styles');
console.log(a, a === b);
