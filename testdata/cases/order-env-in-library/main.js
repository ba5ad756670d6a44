const a = require('./boot');
const b = require('./sibling');
console.log(a, b);
