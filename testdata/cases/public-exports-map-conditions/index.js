module.exports = { b: 2, a: 1 };
