const root = require('app-root');
console.log(root);
