config = require('./config');
hits = 0;
const show = require('./show');
console.log(show(), show(), global.hits);
