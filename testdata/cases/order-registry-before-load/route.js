const User = require('./orm').model('User');
module.exports = () => User;
