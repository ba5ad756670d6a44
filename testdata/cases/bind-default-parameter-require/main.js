function base(p, path = require('path')) { return path.basename(p); }
const make = ({ clock = require('./clock'), os = require('os') } = {}) => clock.now() + os.EOL.length;
console.log(base('a/b'), make(), make({ clock: { now: () => 5 } }));
