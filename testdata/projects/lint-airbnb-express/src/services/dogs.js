const ms = require('ms');

const walk = (name) => `${name} walks for ${ms(1800000)}`;

module.exports = { walk };
