const { n } = require('./n');
process.send({ n, main: require.main === module }, () => process.disconnect());
