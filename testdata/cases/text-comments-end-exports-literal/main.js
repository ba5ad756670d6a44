const { label } = require('./names');
console.log(label);
