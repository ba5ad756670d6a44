const app = require('./packages/app');
console.log(app());
