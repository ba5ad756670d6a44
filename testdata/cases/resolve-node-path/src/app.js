const greet = require('helpers/greet');
console.log(greet());
