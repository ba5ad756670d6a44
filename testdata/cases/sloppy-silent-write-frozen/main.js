const defaults = require('./defaults');
const apply = require('./apply');
console.log(apply(defaults).retries);
