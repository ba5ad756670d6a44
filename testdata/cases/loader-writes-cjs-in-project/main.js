const fs = require('fs');
const path = require('path');
const dir = fs.mkdtempSync(path.join(__dirname, 'tmp-'));
const file = path.join(dir, 'config.js');
fs.writeFileSync(file, 'module.exports = ' + JSON.stringify({ a: 1 }));
console.log(require(file));
fs.rmSync(dir, { recursive: true });
