const fs = require('fs');
const path = require('path');
const db = {};
fs.readdirSync(__dirname)
  .filter((f) => f !== path.basename(__filename) && f.slice(-3) === '.js')
  .forEach((f) => { const m = require(path.join(__dirname, f))(db); db[m.name] = m; });
module.exports = db;
