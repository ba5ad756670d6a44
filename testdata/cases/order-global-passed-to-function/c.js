exports.n = APP.n;
