const fs = require('fs');
fs.writeFileSync(__dirname + '/state.json', '{"runs":1}');
const state = require('./state.json');
console.log(state);
