let n = 0;
module.exports = () => ++n;
