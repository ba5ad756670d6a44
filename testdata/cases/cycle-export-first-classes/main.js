const Doc = require('./doc');
console.log(new Doc().page().doc() instanceof Doc);
