const env = require('./env');
env.load();
const c = require('./c');
console.log(c.v);
