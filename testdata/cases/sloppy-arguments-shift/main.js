function log(level, message) { [].shift.call(arguments); return level + ':' + message; }
console.log(log('info', 'text'));
