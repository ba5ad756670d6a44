const { execFileSync } = require('child_process');
const app = require('./app');
console.log(app.name, execFileSync(process.execPath, ['app'], { encoding: 'utf8' }));
if (module.parent === null) console.log('main is entry');
