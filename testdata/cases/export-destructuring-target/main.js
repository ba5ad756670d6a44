const { a, b, c, d, e } = require('./m');
console.log(a, b, c, d, e);
