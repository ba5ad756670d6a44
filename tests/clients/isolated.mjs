// Runs third-party programs with a home of their own, in the network namespace that ./run makes.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

assert.deepEqual(Object.keys(os.networkInterfaces()), ['lo'], 'start these tests with tests/clients/run');

export const DEPLOY = path.join(import.meta.dirname, '../../deploy');

const OFFLINE = { CI: '1', DO_NOT_TRACK: '1', OPENCLAW_NO_AUTO_UPDATE: '1', OPENCLAW_OFFLINE: '1', NO_COLOR: '1' };

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'regraft-clients-')));
process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

/** An empty folder that lasts as long as the process. */
export const scratchFolder = () => fs.mkdtempSync(scratch + path.sep);

/** Does not block, so this process can serve the program meanwhile. `output` is for failure messages. */
export function run([program, ...args], env = {}) {
  const home = env.HOME ?? scratchFolder();
  const options = {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, ...OFFLINE, ...env },
    timeout: 600_000,
    maxBuffer: 1 << 26,
  };
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      resolve({ status: error ? error.code : 0, stdout, stderr, output: `${stdout}\n${error?.message ?? stderr}` });
    });
    child.stdin.end();
  });
}

export async function mustRun(command, env) {
  const result = await run(command, env);
  assert.equal(result.status, 0, result.output);
  return result;
}

export const runForJson = async (command, env) => JSON.parse((await mustRun(command, env)).stdout);
