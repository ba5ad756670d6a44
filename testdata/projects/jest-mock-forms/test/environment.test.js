process.env.MAX_OPEN = '7';
const limits = require('../src/limits');

test('reads what was set above', () => expect(limits.maxOpen).toBe(7));
test('ran the global setup', () => expect(process.env.STARTED).toBe('start'));
