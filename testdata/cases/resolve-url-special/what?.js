module.exports = 'q';
