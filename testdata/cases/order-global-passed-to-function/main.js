function install(g) { g.APP = { n: 1 }; }
install(globalThis);
const c = require('./c');
console.log(c.n);
