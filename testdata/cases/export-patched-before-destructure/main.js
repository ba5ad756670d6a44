require('./setup');
const report = require('./report');
console.log(report());
