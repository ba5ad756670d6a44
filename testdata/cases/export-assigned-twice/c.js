module.exports = { k: 1, k: 2 };
