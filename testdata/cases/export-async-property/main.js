const state = require('./state');
console.log(state.ready, state.value);
setTimeout(() => console.log(state.ready, state.value), 30);
