const early = require('./late');
setTimeout(() => console.log(early, require('./late')), 30);
