const add = require('./add');
const state = require('./state');
state.n = add(1, 2);
module.exports = Object.keys(state);
