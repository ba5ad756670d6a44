const assert = require('node:assert/strict');
const test = require('node:test');
const { newDb } = require('pg-mem');
const settings = require('../knexfile');

test('runs each migration under its name', async () => {
  const knex = newDb().adapters.createKnex();
  const [, names] = await knex.migrate.latest(settings.migrations);
  await knex.destroy();
  assert.deepEqual(names, ['001_orders.js', '002_notes.js']);
});
