const url = 'u', fileURLToPath = 'f', dirname = 'd';
const path = require('path');
console.log(url, fileURLToPath, dirname, path.basename(__dirname), require('./lib/a'), require('./lib/b'));
