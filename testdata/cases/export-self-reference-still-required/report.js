console.log('report');
const store = require('./store');
module.exports = () => store.size();
