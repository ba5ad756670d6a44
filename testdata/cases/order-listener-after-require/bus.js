const EventEmitter = require('events');
const bus = new EventEmitter();
process.nextTick(() => bus.emit('ready'));
module.exports = bus;
