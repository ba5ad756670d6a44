module.exports = function () { return require('./settings').mode; };
