const { mode } = require('./lib');
console.log(mode);
