module.exports = 'v' + require('../package.json').version;
