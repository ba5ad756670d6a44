const api = require('./api');
console.log(api.total());
