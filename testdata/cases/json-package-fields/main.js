const { name, version } = require('./package');
console.log(name, version, require('./lib/v'));
