const child = require('./child');
const { inherited } = require('./plain');
console.log(child.hello(), inherited);
