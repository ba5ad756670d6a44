const { upperCase } = require('upper-case');

exports.greet = () => upperCase('hello');
