exports.up = (knex) => knex.schema.createTable('orders', (table) => table.integer('price'));

exports.down = (knex) => knex.schema.dropTable('orders');
