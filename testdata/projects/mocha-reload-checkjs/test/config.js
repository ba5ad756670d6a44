describe('config', () => {
  afterEach(() => {
    delete process.env.DELAY;
    delete require.cache[require.resolve('../src/config')];
  });

  it('has a default', () => {
    assert.strictEqual(require('../src/config').delay, 1000);
  });

  it('reads the environment', function () {
    process.env.DELAY = '5';
    const config = require('../src/config');
    assert.strictEqual(config.delay, 5);
  });
});
