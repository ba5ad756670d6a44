const token = process.env.FRESH_TOKEN.trim();
exports.run = () => token;
