require('./db')('url');
const user = require('./user');
console.log(user());
