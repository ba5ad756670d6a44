const assert = require('assert');
const test = require('node:test');
const app = require('../src/app');
const { walk } = require('../src/services/dogs');

test('reports', () => assert.match(app(), /200 g/));
test('walks', () => assert.equal(walk('Bo'), 'Bo walks for 30m'));
