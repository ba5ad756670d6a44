module.exports.dogs = require('./dogs');
module.exports.bowls = require('./bowls');
