const fs = require('fs');
const path = require('path');
const { split } = require('./codec/text');
const numbers = require('./codec/number.js');

class Table {
  constructor(name) {
    const lines = fs.readFileSync(path.join(__dirname, '../test', name), 'utf8').trim().split('\n');
    this.rows = lines.map((line) => numbers.parseAll(split(line)));
  }
}

module.exports = Table;
