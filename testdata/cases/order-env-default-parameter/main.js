function loadEnv({ target = process.env } = {}) { target.MODE = 'test'; }
loadEnv();
const config = require('./config');
console.log(config.mode);
