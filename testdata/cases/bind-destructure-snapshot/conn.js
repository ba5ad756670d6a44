exports.db = null;
exports.connect = function () { exports.db = 'open'; };
