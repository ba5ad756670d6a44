console.log('start');
const { anything } = require('./proxy');
const ready = require('./ready');
console.log(anything, ready instanceof Promise);
ready.then(console.log);
