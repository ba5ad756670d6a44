const dep = require('counter');
dep.inc();
console.log(dep.count, require('counter').count, require('counter').who());
