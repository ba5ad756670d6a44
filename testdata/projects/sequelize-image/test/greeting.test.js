const assert = require('node:assert/strict');
const test = require('node:test');
const greeting = require('../src/greeting');

test('greets by name', () => assert.equal(greeting('Kit'), 'Hello, Kit'));
