const limits = require('../src/limits');

let count = 0;
count++;
console.log(limits.min, count, module.children.length);
