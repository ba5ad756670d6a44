const show = require('./show');
exports.title = 'app';
console.log(show());
