const test = require('tape');
const { total } = require('..');

test('adds the tax', (t) => {
  t.equal(total(NET), 10);
  t.end();
});
