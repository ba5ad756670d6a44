const report = require('./report');
const store = require('./store');
console.log(report(), Object.keys(store).join());
