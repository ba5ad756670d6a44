const counter = require('./counter');
counter.bump();
console.log(counter.count);
