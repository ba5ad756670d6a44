if (!process.env.FRESH_TOKEN) {
  console.log('usage: set the token');
  process.exit(0);
}
const client = require('./client');
client.run();
