const childProcess = require('child_process');
const axios = require('axios');
const status = require('../src/status');

jest.mock('axios');
jest.mock('child_process', () => ({ execSync: jest.fn(() => 'desk1') }));

test('asks the server', async () => {
  axios.get.mockResolvedValue({ data: 'up' });
  expect(await status()).toBe('desk1 up');
  expect(childProcess.execSync).toHaveBeenCalledTimes(1);
});
