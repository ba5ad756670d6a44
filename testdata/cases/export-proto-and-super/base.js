module.exports = { hello() { return 'base'; }, inherited: 1 };
