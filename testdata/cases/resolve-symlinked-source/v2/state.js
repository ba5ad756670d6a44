console.log('loaded');
module.exports = { n: require('./n') };
