// The MCP project's own checks: the conformance scenarios, and the Inspector's lint of the schemas.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { EXAMPLE, TOOL, startServer, workspace } from '../sdk/session.mjs';
import { mustRun, run, scratchFolder } from './isolated.mjs';

// The other scenarios call the tools, prompts and resources of the suite's own fixture server.
const SCENARIOS = {
  '2025-11-25': ['server-initialize', 'ping', 'tools-list', 'dns-rebinding-protection'],
  '2026-07-28': [
    'tools-list', 'dns-rebinding-protection', 'http-header-validation', 'server-sse-multiple-streams',
    'server-stateless', 'caching',
  ],
};

// Exactly these checks do not pass, so one that starts to is noticed too.
const NOT_APPLICABLE = {
  'server-stateless': [
    // They call a fixture tool that needs sampling.
    'sep-2575-server-rejects-undeclared-capability',
    'sep-2575-missing-capability-http-400',
    // The list of tools never changes, so there is nothing to subscribe to.
    'sep-2575-server-sends-subscription-ack',
    'sep-2575-server-tags-subscription-id',
    'sep-2575-server-honors-notification-filter',
    'sep-2575-server-sends-prompts-list-changed-on-subscription',
    'sep-2575-server-sends-tools-list-changed-on-subscription',
  ],
  // There are no prompts and no resources.
  caching: [
    'sep-2549-prompts-list-caching-hints',
    'sep-2549-resources-list-caching-hints',
    'sep-2549-resources-templates-list-caching-hints',
    'sep-2549-resources-read-caching-hints',
  ],
};

async function checksOf(url, revision, scenario) {
  const results = scratchFolder();
  const { output } = await run(
    ['conformance', 'server', '--url', url, '--spec-version', revision, '--scenario', scenario, '--output-dir', results],
  );
  const [folder = assert.fail(output)] = fs.readdirSync(results);
  return JSON.parse(fs.readFileSync(path.join(results, folder, 'checks.json'), 'utf8'));
}

for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    test(`conforms to ${revision}: ${scenario}`, async (t) => {
      // The suite cannot send a token.
      const { url } = await startServer(t, { ...workspace(EXAMPLE), flags: ['--no-auth'] });
      const checks = await checksOf(url, revision, scenario);
      const unmet = checks.filter(({ status }) => status !== 'SUCCESS' && status !== 'INFO');
      assert.deepEqual(unmet.map(({ id }) => id), NOT_APPLICABLE[scenario] ?? [], JSON.stringify(unmet, null, 2));
      assert.ok(checks.some(({ status }) => status === 'SUCCESS'));
    });
  }
}

for (const [transport, era] of [['http', 'legacy'], ['http', 'modern'], ['sse', 'auto']]) {
  test(`the Inspector's strict lint finds nothing, over ${transport} in the ${era} era`, async (t) => {
    const { url, headers } = await startServer(t, workspace(EXAMPLE));
    const { stdout, stderr } = await mustRun([
      'mcp-inspector', '--cli', url, '--transport', transport, '--protocol-era', era,
      '--header', `Authorization: ${headers.Authorization}`, '--method', 'tools/list', '--strict',
    ]);
    assert.ok(JSON.parse(stdout).tools.some(({ name }) => name === TOOL));
    // Warnings leave the exit status at 0.
    assert.equal(stderr, '');
  });
}
