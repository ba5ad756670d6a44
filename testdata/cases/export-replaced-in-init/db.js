module.exports = function init(url) { module.exports = { url }; };
