'use strict';

module.exports = {
  async up(queries, { STRING }) {
    await queries.createTable('guests', { name: STRING });
  },

  async down(queries) {
    await queries.dropTable('guests');
  },
};
