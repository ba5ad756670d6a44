// Real OpenClaw, with the configuration and the skill in deploy/openclaw.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { mustRun as mustRunInShell } from '../judge/shell.mjs';
import { EXAMPLE, TOOL, applyMigration, connectOverHttp, startServer, workspace } from '../sdk/session.mjs';
import { DEPLOY, mustRun, runForJson, scratchFolder } from './isolated.mjs';
import { startModel, textOf } from './model.mjs';

const PREFIX = 'regraft__';
const TOKEN = 'a-token-for-these-tests';
const SKILLS = path.join(DEPLOY, 'openclaw/skills');

function deployedConfig() {
  return JSON.parse(fs.readFileSync(path.join(DEPLOY, 'openclaw/openclaw.json'), 'utf8'));
}

/** The environment of an OpenClaw that has `config` and the skill where a user would put them. */
function install(config) {
  const HOME = scratchFolder();
  fs.cpSync(SKILLS, path.join(HOME, '.openclaw/skills'), { recursive: true });
  fs.writeFileSync(path.join(HOME, '.openclaw/openclaw.json'), JSON.stringify(config));
  return { HOME, REGRAFT_TOKEN: TOKEN };
}

/** A server, the names of its tools, and the deployed configuration pointed at it. */
async function serve(t, { omitTransport }) {
  const project = workspace(EXAMPLE);
  const { url } = await startServer(t, { ...project, env: { ...project.env, REGRAFT_TOKEN: TOKEN } });
  const client = await connectOverHttp(t, { url, headers: { Authorization: `Bearer ${TOKEN}` } });
  const { tools } = await client.listTools();
  const config = deployedConfig();
  config.mcp.servers.regraft.url = url;
  if (omitTransport) delete config.mcp.servers.regraft.transport;
  return { project, config, tools: tools.map(({ name }) => PREFIX + name).sort() };
}

const offeredTools = (request) => request.tools.map((tool) => tool.function.name).filter((name) => name.startsWith(PREFIX));

function* callDirectly(name, args) {
  return yield [PREFIX + name, args];
}

function* callThroughSearch(name, args, query) {
  const found = yield ['tool_search', { query }];
  assert.ok(found.includes(PREFIX + name), found);
  return yield ['tool_call', { id: PREFIX + name, args }];
}

function* migrate(call) {
  return yield* call(TOOL, { title: 'Use ES modules' }, 'convert CommonJS to ES modules');
}

async function takeTurn(t, config, script) {
  const model = await startModel(t, script);
  const models = [{ id: 'model', name: 'Scripted', contextWindow: 128_000, maxTokens: 4096 }];
  config.models = { providers: { scripted: { baseUrl: model.baseUrl, apiKey: 'none', api: 'openai-completions', models } } };
  // The sandbox needs a Docker engine. What it would let through is tested below.
  config.agents.defaults = { model: 'scripted/model', sandbox: { mode: 'off' } };
  const { output } = await mustRun(['openclaw', 'agent', 'exec', 'Migrate the project.', '--cwd', scratchFolder(), '--json'], install(config));
  assert.ifError(model.failure);
  return model.outcome ?? assert.fail(output);
}

for (const omitTransport of [false, true]) {
  test(`lists the tools with transport ${omitTransport ? 'omitted' : 'set'}`, async (t) => {
    const { config, tools } = await serve(t, { omitTransport });
    const probe = await runForJson(['openclaw', 'mcp', 'probe', 'regraft', '--json'], install(config));
    assert.deepEqual(probe.tools.sort(), tools);
  });
}

const TURNS = {
  'with tool search': { toolSearch: true },
  'without tool search': { toolSearch: false },
  'with transport omitted': { toolSearch: true, omitTransport: true },
};

for (const [name, { toolSearch, omitTransport }] of Object.entries(TURNS)) {
  test(`an agent completes a migration ${name}`, async (t) => {
    const { project, config, tools } = await serve(t, { omitTransport });
    // Search is the default, and `true` would choose another mode of it.
    if (!toolSearch) config.tools.toolSearch = false;
    const reply = await takeTurn(t, config, function* (request) {
      assert.deepEqual(offeredTools(request).sort(), toolSearch ? [] : tools);
      assert.match(textOf(request.messages[0]), /<name>regraft<\/name>/, 'the skill is not offered');
      return yield* migrate(toolSearch ? callThroughSearch : callDirectly);
    });
    applyMigration(reply, project);
    mustRunInShell('node --test', project.dir);
  });
}

test('a sandboxed agent may use MCP tools with our configuration, and not by default', async () => {
  const allowsMcp = async (config) => {
    const { sandbox } = await runForJson(['openclaw', 'sandbox', 'explain', '--json'], install(config));
    assert.ok(sandbox.sessionIsSandboxed);
    const covers = (entry) => ['*', 'bundle-mcp', 'group:plugins'].includes(entry) || entry.startsWith(PREFIX);
    return sandbox.tools.allow.some(covers) && !sandbox.tools.deny.some(covers);
  };
  assert.equal(await allowsMcp(deployedConfig()), true);
  assert.equal(await allowsMcp({ ...deployedConfig(), tools: undefined }), false);
});
