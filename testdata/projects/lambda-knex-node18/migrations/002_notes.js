module.exports = {
  up: (knex) => knex.schema.createTable('notes', (table) => table.text('body')),
  down: (knex) => knex.schema.dropTable('notes'),
};
