const a = require('./fresh');
const b = require('./fresh');
console.log(a === b);
