const fs = require('fs');
const os = require('os');
const path = require('path');
const { execFileSync } = require('child_process');
const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'fresh-'));
fs.writeFileSync(path.join(dir, 'run.js'), `console.log(require(${JSON.stringify(path.join(__dirname, 'add.js'))})(1, 2))`);
console.log(execFileSync(process.execPath, [path.join(dir, 'run.js')], { encoding: 'utf8' }));
fs.rmSync(dir, { recursive: true });
