const reset = require('./reset');
function test() { reset(); return require('./service').next(); }
console.log(test(), test());
