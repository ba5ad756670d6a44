var utils = exports;
utils.encode = utils.enc = exports.escape = function (s) { return s + '!'; };
var size = exports.size = 4;
utils.size += size;
