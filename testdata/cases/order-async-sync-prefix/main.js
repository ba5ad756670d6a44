const { start, state } = require('./svc');
start();
console.log(state.started);
