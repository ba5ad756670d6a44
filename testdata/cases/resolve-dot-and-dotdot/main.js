console.log(require('./lib/deep/x'), require('./lib/y'), require('./lib'));
