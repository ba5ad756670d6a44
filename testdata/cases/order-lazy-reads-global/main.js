const load = require('./load');
process.env.FRESH_MODE = 'late';
console.log(load());
