const { parse, legacyParse } = require('./parser');
const parser = require('./parser');
const VERSION = require('./parser').VERSION;
console.log((legacyParse || parse)('1'), parser.debug, VERSION, typeof parser.toString, parser.hasOwnProperty('parse'));
