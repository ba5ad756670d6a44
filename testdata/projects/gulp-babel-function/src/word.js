const cases = require('upper-case-first');

exports.word = (text) => cases.upperCaseFirst(text);
