module.exports = function (target) { target.c = target.a + target.b; };
