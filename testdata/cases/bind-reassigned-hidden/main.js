let a = require('./n');
let { b } = require('./o');
let c = require('./n');
let d = require('./n');
for (a of [5]);
[b] = [b + 1];
c &&= 9;
(() => { ({ d } = { d: 7 }); })();
console.log(a, b, c, d, require('./n'), require('./o').b);
