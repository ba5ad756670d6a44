const make = require('built').default;
const { default: again, named } = require('built');
const whole = require('built');
const interop = whole && whole.__esModule ? whole.default : whole;
console.log(make(), again === make, named, interop === make, Object.keys(whole));
