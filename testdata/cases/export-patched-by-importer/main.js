const mailer = require('./mailer');
const signup = require('./signup');
function stub(o, k, f) { const old = o[k]; o[k] = f; return () => { o[k] = old; }; }
const restore = stub(mailer, 'send', () => 'stubbed');
console.log(signup(), mailer.sendAll());
restore();
mailer.from = 'test';
console.log(signup());
delete mailer.from;
console.log(signup());
