module.exports = { port: 80 };
