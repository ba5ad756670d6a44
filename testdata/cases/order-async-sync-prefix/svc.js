const state = { started: false };
async function start() { const d = require('./driver'); state.started = d.ok; }
module.exports = { start, state };
