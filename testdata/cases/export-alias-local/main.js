const { encode, enc, escape, size } = require('./utils');
const x = require('./x');
console.log(encode === enc, escape('a'), size, JSON.stringify(encode.name), x.a(), x.b());
