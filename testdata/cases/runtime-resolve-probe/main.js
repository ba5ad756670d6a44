const path = require('path');
function has(n) { try { require.resolve(n); return true; } catch { return false; } }
let missing;
try { require.resolve('./nope'); } catch (e) { missing = e.code; }
console.log(has('dep'), has('nope'), missing, require.resolve('fs'), path.basename(require.resolve('./x', { paths: [path.join(__dirname, 'sub')] })));
