const { execFileSync } = require('child_process');
console.log(execFileSync(process.execPath, ['-e', "console.log(require('./add')(1, 2))"], { encoding: 'utf8' }));
