// Drives the `regraft` on PATH with the official TypeScript SDK, as an agent's host would.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import * as modern from '@modelcontextprotocol/client';
import { StdioClientTransport as ModernStdioTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { mustRun } from '../judge/shell.mjs';
import { checkOut } from '../judge/prepare.mjs';

export const TOOL = 'ast_migrate_cjs_to_esm';
export const EXAMPLE = path.join(import.meta.dirname, '../../testdata/example');

const CLIENT = { name: 'regraft-tests', version: '1.0.0' };
const NEWEST_REVISION = '2026-07-28';

// A project's own `node --test` would otherwise report to this test runner.
delete process.env.NODE_TEST_CONTEXT;

const scratchRoot = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'regraft-sdk-')));
// Not in `t.after`, whose hooks would run before those that stop the servers.
process.once('exit', () => fs.rmSync(scratchRoot, { recursive: true, force: true }));

/** A copy of `source` that lasts as long as the process, and the settings of a server for it. */
export function workspace(source) {
  const scratch = fs.mkdtempSync(scratchRoot + path.sep);
  const env = {
    PATH: process.env.PATH,
    REGRAFT_PATCH_DIR: path.join(scratch, 'patches'),
    REGRAFT_STATE_DIR: path.join(scratch, 'state'),
    REGRAFT_BROKER_DIR: path.join(scratch, 'broker'),
  };
  return { dir: checkOut(source, scratch), env };
}

/** Starts an HTTP server, and returns the client configuration that it prints. */
export async function startServer(t, { dir, env, flags = [] }, listen = '127.0.0.1:0') {
  const child = spawn('regraft', ['serve', '--workspace', dir, '--listen', listen, ...flags], { env });
  const closed = once(child, 'close');
  const stop = async () => {
    child.kill();
    await closed;
  };
  t.after(stop);
  let log = '';
  child.stderr.on('data', (chunk) => { log += chunk; });
  let printed = '';
  for await (const line of createInterface(child.stdout)) {
    printed += line;
    if (line === '}') return { ...JSON.parse(printed).mcpServers.regraft, stop };
  }
  await closed;
  throw new Error(`the server did not start: ${log}`);
}

async function connect(t, transport, client = new Client(CLIENT)) {
  // First, since an `EventSource` that is left open keeps the process alive.
  t.after(() => client.close());
  await client.connect(transport);
  return client;
}

/** Version 2 of the SDK, by default held to the revision that has no handshake. */
const modernClient = (mode = { pin: NEWEST_REVISION }) => new modern.Client(CLIENT, { versionNegotiation: { mode } });

const stdioServer = ({ dir, env, flags = [] }) =>
  ({ command: 'regraft', args: ['serve', '--stdio', '--workspace', dir, ...flags], env, stderr: 'ignore' });

export const connectOverHttp = (t, { url, headers }) =>
  connect(t, new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));

export const connectOverModernHttp = (t, { url, headers }) =>
  connect(t, new modern.StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }), modernClient());

export const connectOverSse = (t, { url, headers }) =>
  connect(t, new SSEClientTransport(new URL(url), { requestInit: { headers } }));

/** Probes for the newest revision first, which that transport does not carry. */
const connectOverSseAfterProbing = (t, { url, headers }) =>
  connect(t, new modern.SSEClientTransport(new URL(url), { requestInit: { headers } }), modernClient('auto'));

/** Each starts a server for a project, and returns a client that is connected to it. */
export const TRANSPORTS = {
  'streamable HTTP': async (t, project) => connectOverHttp(t, await startServer(t, project)),
  'legacy SSE': async (t, project) => connectOverSse(t, await startServer(t, project)),
  'legacy SSE, after a probe': async (t, project) => connectOverSseAfterProbing(t, await startServer(t, project)),
  stdio: (t, project) => connect(t, new StdioClientTransport(stdioServer(project))),
  [`streamable HTTP, ${NEWEST_REVISION}`]: async (t, project) => connectOverModernHttp(t, await startServer(t, project)),
  [`stdio, ${NEWEST_REVISION}`]: (t, project) => connect(t, new ModernStdioTransport(stdioServer(project)), modernClient()),
};

/** Every entry under `dir`, with its mode and a hash of its bytes. */
function fingerprint(dir) {
  return fs.readdirSync(dir, { recursive: true }).sort().map((name) => {
    const file = path.join(dir, name);
    const stats = fs.lstatSync(file);
    const hash = stats.isFile() ? createHash('sha256').update(fs.readFileSync(file)).digest('hex') : '';
    return `${name} ${stats.mode} ${hash}`;
  });
}

/** Calls the tool, checks that the workspace is untouched, and applies the patch. */
export async function migrateAndApply(client, { dir, env }) {
  const before = fingerprint(dir);
  const { tools } = await client.listTools();
  assert.ok(tools.some(({ name }) => name === TOOL));
  const { isError, content: [{ text }] } = await client.callTool({ name: TOOL, arguments: {} });
  assert.ok(!isError, text);
  assert.ok(Buffer.byteLength(text) <= 2048, text);
  assert.deepEqual(fingerprint(dir), before);
  applyMigration(text, { dir, env });
}

/** Applies the patch that a reply names. */
export function applyMigration(text, { dir, env }) {
  const [id] = text.match(/patch-[0-9a-f]{12}/) ?? assert.fail(text);
  mustRun('git apply "$PATCH"', dir, { env: { PATCH: path.join(env.REGRAFT_PATCH_DIR, 'inbox', `${id}.patch`) } });
  assert.equal(JSON.parse(fs.readFileSync(path.join(dir, 'package.json'), 'utf8')).type, 'module');
}
