module.exports = { now: () => 123 };
