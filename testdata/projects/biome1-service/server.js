const settings = require('./lib/settings');
const app = require('./lib/app');
const { format } = require('node:util');

console.log(format('%s on %d', app.stage, settings.port));
