const path = require("node:path");

module.exports = class Cache {
  folder = path.join(__dirname, "cached");

  async remember(key, read) {
    return read(key);
  }
};
