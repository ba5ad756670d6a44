module.exports = Object.freeze({ retries: 1 });
