const { a } = require('#lib/a');
const { n } = require('#cfg');
const { d } = require('#dep');
console.log(a, n, d);
