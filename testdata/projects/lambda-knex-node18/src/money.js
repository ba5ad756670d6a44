module.exports = (amount) => `${amount} EUR`;
