console.log(require('./a')(), require('./b').n, require('./b').first, require('./c').k);
