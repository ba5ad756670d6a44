const path = require('path');
const importFresh = require('import-fresh');
const file = path.join(__dirname, 'counter.js');
console.log(importFresh(file)(), importFresh(file)());
