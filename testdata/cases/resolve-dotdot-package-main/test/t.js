const api = require('..');
console.log(api.v);
