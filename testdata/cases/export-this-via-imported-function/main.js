const api = require('./api');
console.log(api.describe(), api.wrapped());
