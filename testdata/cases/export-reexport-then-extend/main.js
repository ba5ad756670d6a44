const core = require('./core');
const full = require('./full');
console.log(core.extra(), full.base(), Object.keys(core));
