exports.parse = (s) => Number(s);
