module.exports = 'my os';
