var spaces = / +/;
if (typeof module === 'object') module.exports = spaces;
