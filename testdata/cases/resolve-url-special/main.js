const a = require('./c#/lang');
const b = require('./what?');
const c = require('./100%');
const d = require('./a%20b');
const e = require('./my data#1.json');
console.log(a, b, c, d, e);
