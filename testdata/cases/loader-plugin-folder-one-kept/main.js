const fs = require('fs');
for (const f of fs.readdirSync('./plugins').filter((n) => n.endsWith('.js'))) console.log(f, require('./plugins/' + f).run());
