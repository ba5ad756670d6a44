import { name } from './src';

module.exports = { client: 'pg', connection: { database: name() } };
