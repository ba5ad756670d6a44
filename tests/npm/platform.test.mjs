// The npm packages of this platform. `REGRAFT_TARBALLS` names their folder, unless `manual.test.mjs` has installed them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { IS_WINDOWS, attempt, awaitReview, env, exampleRepository, run, scratch, startUp } from './user.mjs';

const packed = process.env.REGRAFT_TARBALLS;
if (packed) {
  const tarballs = fs.readdirSync(packed).map((name) => `"${path.resolve(packed, name)}"`);
  run(`npm install --global --ignore-scripts --no-audit --no-fund ${tarballs.join(' ')}`, scratch);
}

test('it migrates a package with CRLFs, which then runs', () => {
  const dir = exampleRepository('with space');
  run('git config core.autocrlf true && git rm -qr . && git reset -q --hard', dir);
  run('regraft migrate | git apply', dir);
  assert.match(fs.readFileSync(path.join(dir, 'lib/money.js'), 'utf8'), /^import currencies .*;\r\n/);
  assert.match(run('node bin/receipt.js tea=3.50', dir), /tea.*3\.50/);
});

test('it brings TypeScript for a member, and puts no tsc on PATH', () => {
  const dir = exampleRepository('typed');
  const diff = run(`regraft rename ${path.join('lib', 'cart.js')} Cart.add put`, dir);
  assert.match(diff, /^\+\+\+ b\/test\/receipt.test.js/m);
  assert.deepEqual(fs.readdirSync(env.PATH.split(path.delimiter)[0]).filter((name) => name.startsWith('tsc')), []);
});

test('stdin and the exit status pass through', () => {
  const dir = exampleRepository('statuses');
  assert.match(run('regraft logs errors -', dir, { input: 'ERROR no disk\n' }), /no disk/);
  assert.deepEqual(['search nowhere', 'no-such-command'].map((it) => attempt(`regraft ${it}`, dir).status), [1, 2]);
});

test("an agent's patch is checked only in a sandbox, and becomes a commit", async (t) => {
  const dir = exampleRepository('agent');
  const up = await startUp(t, dir);
  assert.match(up.greeting, { linux: /Server +confined by Landlock/, darwin: /Server +confined by Seatbelt/, win32: /Server +Confinement OFF/ }[process.platform]);
  const [id] = (await up.call('ast_migrate_cjs_to_esm', { title: 'Move to ES modules' })).match(/patch-\w+/);
  assert.match(await awaitReview(dir), /pending/);
  assert.match(run(`regraft broker show ${id}`, dir), IS_WINDOWS ? /does not run `npm test`/ : /`npm test` passed/);
  run(`regraft broker approve ${id} --yes`, dir);
  assert.equal(run('git log -1 --format=%s && git status --short', dir).trim(), 'Move to ES modules');
  // Windows has no signal that one process can send to another.
  assert.equal(await up.stop(), IS_WINDOWS ? null : 0);
});

test('a client can start the server on stdio', () => {
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`;
  const answer = JSON.parse(run('regraft serve --stdio --workspace .', exampleRepository('stdio'), { input }));
  assert.equal(answer.result.serverInfo.name, 'regraft');
});
