module.exports = { rules: { 'type-empty': [2, 'never'] } };
