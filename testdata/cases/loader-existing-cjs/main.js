const state = require('./state');
const legacy = require('./legacy.cjs');
console.log(legacy, state.n);
