const { execFileSync } = require('child_process');
console.log(execFileSync('sh', ['consume.sh'], { encoding: 'utf8' }));
