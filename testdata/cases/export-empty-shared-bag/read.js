module.exports = () => [require('./bag').a, require('./empty').b];
