const _ = require('./dash');
console.log(_(1), _._ === _, typeof globalThis._);
