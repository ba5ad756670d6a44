const { a, b, c } = require('./all');
console.log(a, b, c);
