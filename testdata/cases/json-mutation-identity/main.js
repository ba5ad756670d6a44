const cfg = require('./cfg.json');
const read = require('./read');
cfg.n++;
cfg.list.push('x');
console.log(read(), cfg === require('./cfg'));
