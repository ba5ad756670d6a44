console.log(require('./user.model'), require('./chart.js'), require('./data'), require('./.hidden'), require('./v1.json'));
