__dirname = __dirname + '/..';
module.exports = __dirname.slice(-6);
