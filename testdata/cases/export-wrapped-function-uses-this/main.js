const svc = require('./svc');
console.log(svc.a());
