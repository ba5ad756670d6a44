const path = require('path');
const { greet } = require('~/words');
const settings = require('./settings.json');

console.log(`${path.basename(__dirname)}: ${greet()}, ${settings.port}`);
