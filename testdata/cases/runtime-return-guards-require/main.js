if (process.platform !== 'plan9') return console.log('unsupported');
const native = require('./native');
native.go();
