const { inspect, styleTextFancy } = require('util');
const { existsSync, F_OK, notThere = 'fallback' } = require('fs');
const { EventEmitter, prototype } = require('events');
console.log(inspect({ a: 1 }), styleTextFancy, typeof existsSync, F_OK, notThere, prototype === EventEmitter.prototype);
