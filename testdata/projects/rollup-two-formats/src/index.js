const { loud } = require('./loud');
const { kind } = require('./about.json');

module.exports = (text) => ({ kind, text: loud(text) });
