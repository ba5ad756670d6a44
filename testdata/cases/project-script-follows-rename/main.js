const { execSync } = require('child_process');
console.log(execSync(require('./package.json').scripts.go, { encoding: 'utf8' }));
