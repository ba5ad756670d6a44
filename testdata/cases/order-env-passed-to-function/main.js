function setup(env) { env.MODE = 'test'; }
setup(process.env);
const config = require('./config');
console.log(config.mode);
