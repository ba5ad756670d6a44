exports.hash = (s) => s.length;
