const { execFileSync } = require('child_process');
console.log(execFileSync(process.execPath, ['src/app.js'], { env: { ...process.env, NODE_PATH: 'src' }, encoding: 'utf8' }));
