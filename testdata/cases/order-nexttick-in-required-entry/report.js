module.exports = () => console.log(require('./main').name);
