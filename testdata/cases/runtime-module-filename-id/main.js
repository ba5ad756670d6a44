console.log(require('./lib/log').label);
