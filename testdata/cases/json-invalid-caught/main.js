function settings() { try { return require('./user.json'); } catch (e) { return e.name; } }
console.log(settings());
