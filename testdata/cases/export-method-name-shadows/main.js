const { format, parse, setTimeout: later } = require('./m');
console.log(format('a'), parse('1'), format.name);
later(() => console.log('later'));
