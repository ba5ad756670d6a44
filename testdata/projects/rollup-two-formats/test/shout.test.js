const assert = require('node:assert/strict');
const test = require('node:test');
const built = require('../dist/shout');
const shout = require('../src');

test('the build does what the source does', () => assert.deepEqual(built('hi'), shout('hi')));
