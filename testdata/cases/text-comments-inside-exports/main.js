const { a, b, c } = require('./lit');
const { f, g } = require('./props');
console.log(a, b, c(), f(), g, require('./one')());
