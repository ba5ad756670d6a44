const { RED } = require('./colors');
const colors = require('./colors');
console.log(RED, Object.isFrozen(colors), Object.isFrozen(require('./sealed')));
