module.exports = 'pct';
