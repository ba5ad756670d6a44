const { hash } = require('./hash');
console.log(hash('a'));
