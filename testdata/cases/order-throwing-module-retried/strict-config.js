if (!process.env.FRESH_KEY) throw new Error('no key');
exports.key = process.env.FRESH_KEY;
