module.exports = { v: process.env.V };
