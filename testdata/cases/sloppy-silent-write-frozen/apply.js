module.exports = function (options) { options.retries = 5; return options; };
