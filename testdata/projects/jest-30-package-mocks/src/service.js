const Cache = require("./cache");
const { read } = require("./station");

const cache = new Cache();

module.exports = {
  cache,
  degrees: (town) => cache.remember(town, read),
};
