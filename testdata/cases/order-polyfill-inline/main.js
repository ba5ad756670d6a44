globalThis.window = { agent: 'node' };
if (!Array.prototype.last) Array.prototype.last = function () { return this[this.length - 1]; };
const { agent, last } = require('./widget');
console.log(agent, last);
