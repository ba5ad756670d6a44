const report = require('./report');
exports.name = 'app';
Promise.resolve().then(() => console.log('promise'));
process.nextTick(() => console.log('tick'));
setTimeout(report, 0);
