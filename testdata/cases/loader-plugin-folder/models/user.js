module.exports = (db) => ({ name: 'user', after: Object.keys(db) });
