const old = require('./old');
console.log(old.n);
