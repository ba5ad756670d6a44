const { now } = require('./clock');

exports.shorten = (text) => text.slice(0, 5);
exports.stamp = (text) => `${now()} ${text}`;
