const { test } = require('node:test');
const { plans, allows } = require('../lib/app');
const assert = require('node:assert');
const path = require('node:path');

test('stops at the limit', () => {
	assert.ok(plans.startsWith(path.join(__dirname, '..')));
	assert.ok(allows('free', 0) && !allows('free', 1));
});
