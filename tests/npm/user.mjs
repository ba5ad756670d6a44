// A new user's machine: an empty home, and regraft from its npm tarballs. It needs no package, and runs on every platform.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

export const ROOT = path.join(import.meta.dirname, '../..');
export const IS_WINDOWS = process.platform === 'win32';

export const scratch = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'regraft-user-')));
process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

/** @param {string} program */
export const onPath = (program) => execFileSync('sh', ['-c', 'command -v "$0"', program], { encoding: 'utf8' }).trim();

/** @returns {string} A folder with only what an installation of Node, git and the sandbox has. */
function programs() {
  const folder = path.join(scratch, 'bin');
  fs.mkdirSync(folder);
  const ofLinux = process.platform === 'linux' ? ['bwrap', 'cp'] : [];
  for (const name of ['npm', 'git', 'sh', ...ofLinux]) fs.symlinkSync(onPath(name), path.join(folder, name));
  fs.symlinkSync(process.execPath, path.join(folder, 'node'));
  return folder;
}

const [home, prefix] = ['home', 'global'].map((name) => path.join(scratch, name));
fs.mkdirSync(home);
fs.writeFileSync(path.join(home, '.gitconfig'), '[user]\nname = Tester\nemail = tester@example.com\n');
const npmSettings = { npm_config_prefix: prefix, npm_config_userconfig: process.env.npm_config_userconfig ?? path.join(os.homedir(), '.npmrc') };
const inherited = Object.entries(process.env).filter(([name]) => !/^(PATH|NODE_TEST_CONTEXT|XDG_.*|REGRAFT_.*)$/i.test(name));

export const env = {
  ...Object.fromEntries(inherited),
  ...npmSettings,
  HOME: home,
  USERPROFILE: home,
  REGRAFT_PATCH_DIR: path.join(scratch, 'patches'),
  PATH: (IS_WINDOWS ? [prefix, process.env.PATH] : [path.join(prefix, 'bin'), programs()]).join(path.delimiter),
};

/**
 * Runs a command line in the system's shell.
 * @param {string} command
 * @param {string} cwd
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export const attempt = (command, cwd, options) => spawnSync(command, { shell: true, cwd, env, encoding: 'utf8', ...options });

/** @type {(...args: Parameters<typeof attempt>) => string} */
export function run(...args) {
  const { status, stdout, stderr } = attempt(...args);
  assert.equal(status, 0, `${args[0]}\n${stdout}${stderr}`);
  return stdout;
}

/**
 * A committed copy of the example package.
 * @param {string} name
 */
export function exampleRepository(name) {
  const dir = path.join(scratch, name);
  fs.cpSync(path.join(ROOT, 'testdata/example'), dir, { recursive: true });
  run('git init -q -b main && git add -A && git commit -qm Start', dir);
  return dir;
}

/** @typedef {{ greeting: string, link: string, call: (tool: string, args: object) => Promise<string>, stop: (signal?: NodeJS.Signals) => Promise<number | null> }} Up */

/**
 * @param {import('node:test').TestContext} t
 * @param {string} cwd
 * @returns {Promise<Up>}
 */
export async function startUp(t, cwd) {
  // On Windows the command is a batch file, whose shell would be all that `kill` reaches.
  const [program, ...args] = IS_WINDOWS ? [process.execPath, path.join(prefix, 'node_modules/regraft/regraft.cjs')] : ['regraft'];
  const child = spawn(program, [...args, 'up'], { cwd, env });
  const closed = once(child, 'close');
  const stop = async (signal = 'SIGINT') => {
    child.kill(signal);
    return (await closed)[0];
  };
  t.after(() => stop());
  let [greeting, log] = ['', ''];
  child.stderr.on('data', (chunk) => { log += chunk; });
  for await (const line of createInterface(child.stdout)) {
    greeting += `${line}\n`;
    if (line.includes('#key=')) break;
  }
  child.stdout.resume();
  const [, url, authorization] = greeting.match(/claude mcp add .* (\S+) --header "Authorization: (.+)"/) ?? assert.fail(greeting + log);
  const call = async (name, args) => {
    const headers = { authorization, accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } });
    return (await (await fetch(url, { method: 'POST', headers, body })).json()).result.content[0].text;
  };
  return { greeting, link: greeting.trim().split(' ').at(-1), call, stop };
}

/**
 * Until the broker has validated and checked the one patch.
 * @param {string} cwd
 */
export async function awaitReview(cwd) {
  for (let tries = 0; tries < 600; tries++) {
    const listed = run('regraft broker list', cwd);
    if (/^patch-\S+ +(?!checking)\w/m.test(listed)) return listed;
    await sleep(200);
  }
  assert.fail('the broker gave no verdict');
}
