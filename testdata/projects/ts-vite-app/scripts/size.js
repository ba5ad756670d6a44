const fs = require('fs');

console.log(fs.statSync('dist/index.html').size);
