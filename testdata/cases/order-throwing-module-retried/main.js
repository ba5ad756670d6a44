function load() { try { return require('./strict-config').key; } catch (e) { return e.message; } }
console.log(load());
process.env.FRESH_KEY = 'k';
console.log(load());
