const open = require('./open');
console.log(open('memory'));
