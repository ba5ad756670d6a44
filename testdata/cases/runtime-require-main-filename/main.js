console.log(require('./lib/root'));
