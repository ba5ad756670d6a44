{
  var path = require('path');
  const os = require('./os');
  console.log(os);
}
const os = require('os');
switch (1) { case 1: var util = require('util'); }
if (!path) var never = require('./os');
console.log(path.sep, os.EOL.length, util.format('%s', 1), never);
