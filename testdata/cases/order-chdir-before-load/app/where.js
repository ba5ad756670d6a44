module.exports = process.cwd();
