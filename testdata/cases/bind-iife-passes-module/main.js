const a = require('./a');
const b = require('./b');
console.log(a.one(), b(2));
