const { cache, seen, early } = require('./m');
console.log(cache, seen, early);
