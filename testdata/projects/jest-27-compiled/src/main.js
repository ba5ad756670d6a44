const { describeRate } = require('./quote');

console.log(describeRate());
