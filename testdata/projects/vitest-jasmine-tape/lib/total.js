const tax = require('./tax');

module.exports = (net) => net * (1 + tax.rate());
