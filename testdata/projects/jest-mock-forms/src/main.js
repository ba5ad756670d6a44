const { open } = require('./desk');

console.log(`ticket ${open('No power').number}`);
