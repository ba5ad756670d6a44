module.exports = 'model';
