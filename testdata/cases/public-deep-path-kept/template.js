module.exports = function (d) { with (d) return v; };
