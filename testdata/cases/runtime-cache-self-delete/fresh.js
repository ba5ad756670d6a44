delete require.cache[__filename];
module.exports = {};
