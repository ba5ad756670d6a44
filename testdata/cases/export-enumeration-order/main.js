const codes = require('./codes');
for (const k in codes) console.log(k);
console.log(JSON.stringify(codes), codes, String(codes));
