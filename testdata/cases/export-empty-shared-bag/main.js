const bag = require('./bag');
const empty = require('./empty');
const read = require('./read');
bag.a = 1;
empty.b = 2;
console.log(read());
