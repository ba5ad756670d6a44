const migrate = require('migrator');
console.log(migrate({ directory: __dirname + '/migrations' }));
