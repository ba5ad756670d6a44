// The official TypeScript SDK migrates the example over each transport, and outlasts a restart.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { run } from '../judge/shell.mjs';
import {
  EXAMPLE, TRANSPORTS, connectOverHttp, connectOverModernHttp, connectOverSse, migrateAndApply, startServer, workspace,
} from './session.mjs';

function assertTestsPass({ dir }) {
  const { ok, stdout } = run('node --test --test-reporter=tap', dir);
  assert.ok(ok, stdout);
  assert.match(stdout, /^# pass 3$/m);
}

/** A client whose server has been stopped, and started again on the same port. */
async function connectThenRestart(t, project, connect) {
  const server = await startServer(t, project);
  const client = await connect(t, server);
  await server.stop();
  await startServer(t, project, new URL(server.url).host);
  return client;
}

test('the example passes its tests as it is', () => assertTestsPass(workspace(EXAMPLE)));

for (const [name, connect] of Object.entries(TRANSPORTS)) {
  test(`migrates the example over ${name}`, async (t) => {
    const project = workspace(EXAMPLE);
    await migrateAndApply(await connect(t, project), project);
    assertTestsPass(project);
  });

  test(`reads arguments that come as JSON text over ${name}`, async (t) => {
    const client = await connect(t, workspace(EXAMPLE));
    const read = (text) => client.callTool({ name: 'source_read', arguments: text });
    assert.deepEqual(await read('{"path":"package.json"}'), await read({ path: 'package.json' }));
    const { isError, content } = await read('package.json');
    assert.ok(isError);
    assert.match(content[0].text, /no JSON object/);
  });
}

for (const [era, connect] of [['2025', connectOverHttp], ['2026', connectOverModernHttp]]) {
  test(`a streamable client of ${era} does not notice a restart`, async (t) => {
    const project = workspace(EXAMPLE);
    await migrateAndApply(await connectThenRestart(t, project, connect), project);
  });
}

test('a legacy client reconnects by itself after a restart', { timeout: 120_000 }, async (t) => {
  const project = workspace(EXAMPLE);
  const client = await connectThenRestart(t, project, connectOverSse);
  // The SDK has no event for a stream that is open again.
  const isBack = () => client.ping().then(() => true, () => false);
  while (!(await isBack())) await sleep(100, null, { signal: t.signal });
  await migrateAndApply(client, project);
});

test('a client without the token cannot connect', async (t) => {
  const { url } = await startServer(t, workspace(EXAMPLE));
  await assert.rejects(connectOverHttp(t, { url }), { code: 401 });
  await assert.rejects(connectOverSse(t, { url }), { code: 401 });
});
