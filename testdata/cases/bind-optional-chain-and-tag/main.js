const m = require('./m');
console.log(require('./m')?.n, require('./m').tag`a${1}`, m.missing?.(), m?.['n'], 'n' in m, typeof require('./m').n, (require('./m')).n);
