Promise.resolve().then(() => console.log('microtask'));
setImmediate(() => console.log('immediate'));
console.log('before');
require('./noisy');
console.log('after');
