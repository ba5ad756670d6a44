const interop = (m) => (m && m.__esModule ? m.default : m);
console.log(interop(require('./flagged')), interop(require('./plain')));
