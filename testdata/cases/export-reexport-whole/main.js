const a = require('./index');
const { one } = require('./index');
console.log(a === require('./lib/core'), one(), require('./member')(), require('./builtin').sep);
