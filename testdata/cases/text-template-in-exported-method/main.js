const { help, sql } = require('./m');
console.log(JSON.stringify([help(), sql, require('./w')]));
