const { Store } = require('./store');
new Store().on('put', (k) => console.log(k)).put('a/b');
