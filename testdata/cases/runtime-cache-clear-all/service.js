const counter = require('./counter');
exports.next = () => ++counter.n;
