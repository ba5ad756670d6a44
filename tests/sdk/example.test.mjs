import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { run } from '../judge/shell.mjs';
import { connectOverHttp, connectOverStdio, migrateAndApply, startServer, workspace } from './session.mjs';

const example = path.join(import.meta.dirname, '../../testdata/example');

function assertTestsPass({ dir }) {
  const { ok, stdout } = run('node --test --test-reporter=tap', dir);
  assert.ok(ok, stdout);
  assert.match(stdout, /^# pass 3$/m);
}

test('migrates the example over HTTP', async (t) => {
  const project = workspace(example);
  assertTestsPass(project);
  await migrateAndApply(await connectOverHttp(t, await startServer(t, project)), project);
  assertTestsPass(project);
});

test('migrates the example over stdio', async (t) => {
  const project = workspace(example);
  await migrateAndApply(await connectOverStdio(t, project), project);
  assertTestsPass(project);
});

test('a connected client does not notice a restart', async (t) => {
  const project = workspace(example);
  const server = await startServer(t, project);
  const client = await connectOverHttp(t, server);
  await server.stop();
  await startServer(t, project, new URL(server.url).host);
  await migrateAndApply(client, project);
});

test('a client without the token cannot connect', async (t) => {
  const { url } = await startServer(t, workspace(example));
  await assert.rejects(connectOverHttp(t, { url }), { code: 401 });
});
