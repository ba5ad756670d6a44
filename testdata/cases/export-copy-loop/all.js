var first = require('./a');
Object.keys(first).forEach(function (k) { exports[k] = first[k]; });
Object.assign(exports, require('./b'));
require('./c')(exports);
