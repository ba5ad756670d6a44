const { add } = require('./add');

module.exports = (number) => add(number, number);
