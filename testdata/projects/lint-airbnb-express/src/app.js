const path = require('path');
const { version } = require('../package.json');
const clock = require('./clock');
const { even } = require('./cycle/a');
const limits = require('./limits');
const { dogs, bowls } = require('./services');

function separator() {
  // eslint-disable-next-line global-require
  return require('os').EOL;
}

module.exports = () =>
  [
    version,
    path.basename(__dirname),
    clock(),
    even(limits.max),
    Object.keys(limits).length,
    dogs.walk('Rex'),
    bowls.fill(200),
  ].join(separator());
