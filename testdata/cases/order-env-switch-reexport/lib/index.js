if (process.env.NODE_ENV === 'fresh-production') {
  module.exports = require('./prod');
} else {
  module.exports = require('./dev');
}
