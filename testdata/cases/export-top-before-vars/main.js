const { run, limit } = require('./m');
console.log(run(), limit, require('./n')());
