const cases = require('upper-case');

exports.loud = (text) => `${cases.upperCase(text)}!`;
