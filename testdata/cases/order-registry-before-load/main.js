const { define } = require('./orm');
define('User', { table: 'users' });
const route = require('./route');
console.log(route());
