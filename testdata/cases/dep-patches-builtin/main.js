require('graceful');
const { readFileSync } = require('fs');
console.log(readFileSync.patched);
