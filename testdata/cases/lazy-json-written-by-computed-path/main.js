const fs = require('fs');
function go(out) { fs.writeFileSync(out, '{"v":2}'); return require('./state.json').v; }
console.log(go('state.json'));
fs.writeFileSync(['state','json'].join('.'), '{"v":1}\n');
