const app = require('./app');
const make = require('./make');
app.init();
console.log(app.get('env'), Object.keys(app), make().ok, make.app === app);
