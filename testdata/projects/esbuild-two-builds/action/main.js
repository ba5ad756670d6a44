const fs = require('fs');
const path = require('path');
const core = require('@actions/core');
const { level } = require('./levels.json');

core[level](fs.readFileSync(path.join(__dirname, 'message.txt'), 'utf8').trim());
