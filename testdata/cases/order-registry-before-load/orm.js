const models = new Map();
exports.define = (n, m) => { models.set(n, m); };
exports.model = (n) => models.get(n);
