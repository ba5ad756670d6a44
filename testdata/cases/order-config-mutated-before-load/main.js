const config = require('./config');
config.port = 9000;
const server = require('./server');
console.log(server.port);
