const { greet, clamp } = require('./m');
console.log(greet(undefined), clamp(50));
