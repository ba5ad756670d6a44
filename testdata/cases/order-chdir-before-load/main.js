const path = require('path');
process.chdir(path.join(__dirname, 'app'));
const where = require('./app/where');
console.log(path.basename(where));
