const fs = require('fs');
const path = require('path');
const dir = path.join(__dirname, 'test', 'fixtures');
for (const f of fs.readdirSync(dir)) console.log(f, fs.readFileSync(path.join(dir, f), 'utf8').length);
console.log(require('./test/fixtures/a'));
