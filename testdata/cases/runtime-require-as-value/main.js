const [a, b] = ['./a', './b'].map((n) => require(n));
const load = require;
const lazy = (req) => (n) => req(n);
console.log(a(), b, load('./b') === b, lazy(require)('./a') === a);
