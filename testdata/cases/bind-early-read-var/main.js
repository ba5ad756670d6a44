function status() { return log ? 'ready' : 'booting'; }
console.log(status(), typeof log);
var log = require('./log');
console.log(status(), log('x'));
