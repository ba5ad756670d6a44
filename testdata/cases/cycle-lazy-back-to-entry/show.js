module.exports = () => require('./main').title;
