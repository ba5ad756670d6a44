const r = require('./registry');
const old = require('./old');
console.log(r.names([{ id: 'a', exports: { x: 1 } }]), r.build(), old());
