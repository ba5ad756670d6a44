const { v } = require('./dist/bundle.min');
console.log(v, require('./vendor/old').w);
