const { db, connect } = require('./conn');
const conn = require('./conn');
const before = require('./conn').db;
connect();
console.log(db, before, conn.db);
