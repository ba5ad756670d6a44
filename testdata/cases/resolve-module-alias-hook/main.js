require('./alias');
const greet = require('@app/greet');
console.log(greet());
