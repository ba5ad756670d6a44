process.on('uncaughtException', (e) => console.log('caught', e.message));
require('./app');
console.log('not reached');
