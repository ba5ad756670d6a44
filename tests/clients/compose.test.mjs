// deploy/compose.yaml with no Docker engine: Compose reads it, and its commands run in namespaces.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { EXAMPLE, TOOL, workspace } from '../sdk/session.mjs';
import { startHosts } from './hosts.mjs';
import { DEPLOY, mustRun, run, runForJson, scratchFolder } from './isolated.mjs';

const TOKEN = { REGRAFT_TOKEN: 'a-token-for-these-tests' };
const OPENCLAW_CONFIG = path.join(DEPLOY, 'openclaw/openclaw.json');
const { url } = JSON.parse(fs.readFileSync(OPENCLAW_CONFIG, 'utf8')).mcp.servers.regraft;

function readCompose(repository) {
  const variables = { ...TOKEN, REGRAFT_USER: '1000:1000', REGRAFT_WORKSPACE: repository };
  return runForJson(['docker-compose', '--file', path.join(DEPLOY, 'compose.yaml'), 'config', '--format', 'json'], variables);
}

/** A service's command and environment, with each mount point replaced by the folder behind it. */
function withoutContainer({ command, environment, volumes }, volumeFolder) {
  const locate = (text) => {
    const mount = volumes.find(({ target }) => text.startsWith(target));
    return mount ? text.replace(mount.target, path.resolve(volumeFolder, mount.source)) : text;
  };
  const env = Object.fromEntries(Object.entries(environment).map(([name, value]) => [name, locate(value)]));
  return { command: ['regraft', ...command.map(locate)], env };
}

/** Both programs print to stdout once they listen. */
async function start(t, [program, ...args], env) {
  const child = spawn(program, args, { env: { PATH: process.env.PATH, ...env } });
  const closed = once(child, 'close');
  t.after(() => child.kill() && closed);
  let log = '';
  child.stderr.on('data', (chunk) => { log += chunk; });
  await Promise.race([once(child.stdout, 'data'), closed]);
  assert.equal(child.exitCode, null, log);
}

async function assertDoctorFails(on, target, step, remedy) {
  const { status, stdout } = await run(on('regraft', 'doctor', target), TOKEN);
  assert.equal(status, 1, stdout);
  assert.match(stdout, new RegExp(`^failed +${step} .*\\nhelp: .*${remedy}`, 'm'));
}

test('the server cannot write to the repository, and shares only patches with the broker', async () => {
  const { services: { regraft, broker }, networks } = await readCompose('/repository');
  const sources = ({ volumes }) => volumes.filter((volume) => !volume.read_only).map(({ source }) => source);
  assert.deepEqual(sources(regraft), ['patches', 'server-state']);
  assert.deepEqual(sources(broker), ['/repository', 'patches', 'broker-state']);
  assert.deepEqual([regraft, broker].map((service) => Object.keys(service.networks)), [['agents'], ['review']]);
  assert.equal(networks.agents.name, 'regraft');
  assert.deepEqual([...regraft.ports, ...broker.ports].map((port) => port.host_ip), ['127.0.0.1', '127.0.0.1']);
});

test('a client on another host calls the server by name, and the broker commits the patch', async (t) => {
  const { dir } = workspace(EXAMPLE);
  const { services } = await readCompose(dir);
  const volumeFolder = scratchFolder();
  const [server, broker] = [services.regraft, services.broker].map((service) => withoutContainer(service, volumeFolder));
  const { onServer, onClient } = await startHosts(t, ['regraft', 'other-name']);
  await mustRun(onServer('mount', '--bind', '--read-only', dir, dir));
  await start(t, onServer(...server.command), server.env);
  await start(t, broker.command, broker.env);

  await mustRun(onServer(...services.regraft.healthcheck.test.slice(1)));
  await mustRun(onClient('regraft', 'doctor', url), TOKEN);
  await assertDoctorFails(onClient, url.replace('regraft', 'other-name'), 'Host', '--allow-host other-name');
  await mustRun(onClient('openclaw', 'mcp', 'probe', 'regraft'), { ...TOKEN, OPENCLAW_CONFIG_PATH: OPENCLAW_CONFIG });

  const { stdout } = await mustRun(onClient(
    'mcp-inspector', '--cli', url, '--header', `Authorization: Bearer ${TOKEN.REGRAFT_TOKEN}`,
    '--method', 'tools/call', '--tool-name', TOOL,
  ));
  const [id] = stdout.match(/patch-[0-9a-f]{12}/) ?? assert.fail(stdout);
  await mustRun(['regraft', 'broker', 'approve', id, '--yes', '--repo', dir], broker.env);
  assert.equal(JSON.parse(fs.readFileSync(path.join(dir, 'package.json'), 'utf8')).type, 'module');
});

test('the doctor explains the usual mistakes between two hosts', async (t) => {
  const { dir, env } = workspace(EXAMPLE);
  const { onServer, onClient } = await startHosts(t, ['regraft']);
  await start(t, onServer('regraft', 'serve', '--workspace', dir), env);
  await assertDoctorFails(onClient, url, 'connection', '--listen 0.0.0.0:3100 --allow-host regraft');
  await assertDoctorFails(onClient, url.replace('regraft', '127.0.0.1'), 'connection', 'the container itself');
  await assertDoctorFails(onClient, url.replace('regraft', 'host.docker.internal'), 'name lookup', 'host-gateway');

  await mustRun(onClient('ip', 'link', 'set', 'eth0', 'down'));
  await assertDoctorFails(onClient, url, 'connection', 'share a network');
});
