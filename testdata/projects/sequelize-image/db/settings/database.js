const { newDb } = require('pg-mem');

module.exports = {
  development: { dialect: 'postgres', dialectModule: newDb({ noAstCoverageCheck: true }).adapters.createPg() },
};
