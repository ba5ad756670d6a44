let settings;
settings = require('./settings');
settings.setMode('test');
const { mode } = require('./config');
console.log(mode);
