module.exports = { run: run, limit: limit };
var limit = 5;
function run() { return limit; }
