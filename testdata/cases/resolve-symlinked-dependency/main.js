const { name } = require('a');
console.log(name, require('a/extra'));
