const { execFileSync } = require('child_process');
console.log(require('./tool')(), execFileSync(process.execPath, ['tool'], { encoding: 'utf8' }));
