// Pull requests on a real Gitea, which runs on loopback for as long as the test.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { mustRun } from '../judge/shell.mjs';
import { workspace } from '../sdk/session.mjs';
import { launch, openPage } from './browser.mjs';
import { startBroker, submit, until, verdictOf } from './running.mjs';

const EXAMPLE = path.join(import.meta.dirname, '../../testdata/example');
const NOBODY = 65534;

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await promisify(server.close).call(server);
  return port;
}

async function startGitea(t) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'regraft-gitea-'));
  const port = await freePort();
  const settings = path.join(home, 'app.ini');
  fs.writeFileSync(settings, [
    `[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${port}\nDISABLE_SSH = true\nOFFLINE_MODE = true`,
    '[database]\nDB_TYPE = sqlite3',
    '[security]\nINSTALL_LOCK = true',
    '[cron.update_checker]\nENABLED = false',
  ].join('\n'));
  // Gitea refuses to run as root.
  const isRoot = process.getuid() === 0;
  const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home, GITEA_WORK_DIR: home } };
  if (isRoot) {
    for (const file of [home, settings]) fs.chownSync(file, NOBODY, NOBODY);
    Object.assign(options, { uid: NOBODY, gid: NOBODY });
  }
  const gitea = (...words) => execFileSync('gitea', ['-c', settings, ...words], { ...options, encoding: 'utf8' });
  gitea('migrate');
  gitea('admin', 'user', 'create', '--username=acme', '--random-password', '--email=acme@example.com', '--must-change-password=false');
  const token = gitea('admin', 'user', 'generate-access-token', '--username=acme', '--scopes=all', '--raw').trim();

  const child = spawn('gitea', ['-c', settings, 'web'], { ...options, stdio: 'ignore' });
  const closed = once(child, 'close');
  t.after(async () => {
    child.kill('SIGKILL');
    await closed;
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  const api = async (route, body, method = body ? 'POST' : 'GET') => {
    const headers = { Authorization: `token ${token}`, 'Content-Type': 'application/json' };
    const response = await fetch(`http://127.0.0.1:${port}/api/v1/${route}`, { method, headers, body: JSON.stringify(body) });
    assert.ok(response.ok, `${route}: ${response.status}`);
    return response.json();
  };
  await until(() => api('version').catch(() => null));
  return { port, token, api };
}

/** Passes requests on, but for those that the next rule in `rules` matches and answers itself. */
async function startProxy(t, port) {
  const proxy = { rules: [], statuses: [] };
  const server = http.createServer((request, response) => {
    const rule = proxy.rules[0]?.matches.test(`${request.method} ${request.url}`) && proxy.rules.shift();
    const { url, method, headers } = request;
    request.pipe(http.request({ host: '127.0.0.1', port, path: url, method, headers }, (answer) => {
      proxy.statuses.push(answer.statusCode);
      if (rule) return answer.resume().on('end', () => rule.answer(response));
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return Object.assign(proxy, { url: `http://127.0.0.1:${server.address().port}/acme/app` });
}

test('Gitea', async (t) => {
  const { port, token, api } = await startGitea(t);
  await api('user/repos', { name: 'app', private: true });
  const project = workspace(EXAMPLE);
  const remote = `http://acme:${token}@127.0.0.1:${port}/acme/app.git`;
  mustRun('git checkout -qb release/1 && git push -q "$REMOTE" HEAD', project.dir, { env: { REMOTE: remote } });
  await until(async () => !(await api('repos/acme/app')).empty);
  const proxy = await startProxy(t, port);
  project.env.REGRAFT_FORGE_TOKEN = token;
  const link = await startBroker(t, project, ['--no-check', '--deliver', 'pr', '--forge', 'gitea', '--forge-url', proxy.url]);
  const pulls = () => api('repos/acme/app/pulls?state=all');
  const approve = async (id, env = {}) => {
    const child = spawn('regraft', ['broker', 'approve', id, '--yes'], { cwd: project.dir, env: { ...project.env, ...env }, stdio: 'ignore' });
    await once(child, 'close');
    return verdictOf(project, id);
  };

  await t.test('a migration becomes a pull request', async () => {
    const { stdout } = spawnSync('regraft', ['migrate', '--emit', '--json'], { cwd: project.dir, env: project.env });
    const { patch_id: id, files } = JSON.parse(stdout);
    const verdict = await approve(id);
    assert.equal(verdict.url, `${proxy.url}/pulls/1`, verdict.reason);
    const [pull] = await pulls();
    assert.deepEqual([pull.title, pull.base.ref, pull.head.sha], ['Migrate CommonJS to ES modules', 'release/1', verdict.commit]);
    assert.match(pull.body, /\d+ times in \d+ files: `const X = require/);
    const changed = await api('repos/acme/app/pulls/1/files');
    assert.deepEqual(changed.map((file) => file.filename).sort(), files.map((file) => file.new_path).sort());
  });

  await t.test('a retry that meets a 409 finds the pull request', async () => {
    const { id } = await submit(project, { 'a.txt': 'a' }, { title: 'Closes #1' });
    proxy.rules.push(
      { matches: /^POST \/api/, answer: (response) => response.writeHead(502).end() },
      { matches: /^GET \/api/, answer: (response) => response.end('[]') },
    );
    await approve(id);
    const url = await until(() => verdictOf(project, id).url);
    assert.deepEqual([url, (await pulls()).length, proxy.statuses.includes(409)], [`${proxy.url}/pulls/2`, 2, true]);
  });

  await t.test('a title refers to no issue', async () => {
    const timeline = (await api('repos/acme/app/issues/1/timeline')) ?? [];
    assert.deepEqual(timeline.filter(({ type }) => type.endsWith('_ref')), []);
  });

  await t.test('a pull request is opened and reverted from the page', async (t) => {
    const browser = await launch();
    const { id } = await submit(project, { 'c.txt': 'c' });
    const page = await openPage(t, browser, link);
    t.after(() => browser.close());
    await page.locator(`#to-${id}`).click();
    await page.locator('.top', { hasText: id }).getByRole('button', { name: /^Approve, and .*pull request/ }).click();
    assert.equal(await page.getByRole('link', { name: 'Open it' }).getAttribute('href'), `${proxy.url}/pulls/3`);
    const changed = async () => (await api('repos/acme/app/pulls/3/files')).map((file) => file.filename);
    assert.deepEqual(await changed(), ['c.txt']);

    await page.getByRole('button', { name: 'Revert…' }).click();
    await page.getByRole('button', { name: 'Revert patch' }).click();
    await page.getByRole('status').getByText('rolled it back').waitFor();
    await until(async () => (await changed()).length === 0);
    assert.equal((await api('repos/acme/app/pulls/3/commits')).length, 2);
  });

  await t.test('a bad token is named', async () => {
    const { id } = await submit(project, { 'b.txt': 'b' });
    const { reason } = await approve(id, { REGRAFT_FORGE_TOKEN: 'f'.repeat(40) });
    assert.match(reason, /does not accept the token/);
    assert.doesNotMatch(reason, /ffff/);
  });
});
