const { open } = require('./desk');
const report = require('./report');

module.exports = (title) => `${open(title).number} of ${report()}`;
