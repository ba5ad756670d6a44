module.exports = global.booted;
