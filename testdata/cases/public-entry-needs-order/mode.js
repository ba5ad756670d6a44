module.exports = process.env.FRESH_M;
