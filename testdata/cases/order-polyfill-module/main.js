require('./polyfill');
const { has } = require('./feature');
console.log(has);
