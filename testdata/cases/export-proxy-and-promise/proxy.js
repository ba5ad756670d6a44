module.exports = new Proxy({}, { get: (_, k) => String(k) });
