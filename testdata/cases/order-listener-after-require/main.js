const bus = require('./bus');
console.log('loading plugins');
require('./plugin');
bus.on('ready', () => console.log('got ready'));
