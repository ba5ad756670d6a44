module.exports = () => require('os').hostname();
