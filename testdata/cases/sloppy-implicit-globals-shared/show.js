module.exports = function () { hits = hits + 1; return config.name + hits; };
