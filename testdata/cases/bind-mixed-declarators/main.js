var path = require('path'),
    root = path.join('a', 'b'), // where we live
    join = require('path').join,
    count = 0,
    lib = require('./lib'), // helpers
    twice = lib.twice,
    unset;
count++;
for (var os = require('os'), i = 0; i < 1; i++) console.log(os.EOL.length);
console.log(root, join('c', 'd'), twice(count), unset);
