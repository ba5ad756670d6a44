require('module-alias/register');
require('dotenv').config({ path: 'shop.env' });
const app = require('./app');

console.log(`${app.locals.shop}: ${app.locals.mounted.join(' ')}`);
