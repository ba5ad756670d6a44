const path = require('path');

module.exports = {
  client: 'pg',
  migrations: { directory: path.join(__dirname, 'migrations') },
};
