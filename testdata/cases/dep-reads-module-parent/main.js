const here = require('caller-dir');
console.log(here);
