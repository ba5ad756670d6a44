module.exports = 'js not json';
