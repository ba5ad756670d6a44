const Settings = require('./settings');
new Settings().setMode('test');
const { mode } = require('./config');
console.log(mode);
