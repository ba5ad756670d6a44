// Progress and slow calls, as the official TypeScript SDK sees them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { EXAMPLE, TOOL, TRANSPORTS, applyMigration, workspace } from './session.mjs';

/** Its migration outlasts several reports. */
function slowProject(flags) {
  const project = workspace(EXAMPLE);
  fs.writeFileSync(path.join(project.dir, 'table.js'), `module.exports = [\n${'  [1, 2],\n'.repeat(50_000)}];\n`);
  return { ...project, flags };
}

/** The reply's text. Version 1 of the SDK takes a schema before the options. */
async function call(client, name, args, options) {
  const skipped = 'getProtocolEra' in client ? [] : [undefined];
  const { isError, content: [{ text }] } = await client.callTool({ name, arguments: args }, ...skipped, options);
  assert.ok(!isError, text);
  return text;
}

for (const [name, connect] of Object.entries(TRANSPORTS)) {
  test(`a client that asks hears of progress over ${name}`, async (t) => {
    const project = slowProject(['--reply-within', '50']);
    const reports = [];
    const reply = await call(await connect(t, project), TOOL, {}, { onprogress: (report) => reports.push(report) });
    applyMigration(reply, project);
    assert.ok(reports.length > 0);
    reports.forEach(({ progress, message }, index) => {
      assert.equal(progress, index + 1);
      assert.match(message, /^(queued|running)/);
    });
  });

  test(`a slow call is followed by its job's id over ${name}`, async (t) => {
    const project = slowProject(['--reply-within', '0']);
    const client = await connect(t, project);
    let reply = await call(client, TOOL, {});
    const [id] = reply.match(/job-[0-9a-f]{12}/) ?? assert.fail(reply);
    while (reply.startsWith('Not done yet')) reply = await call(client, 'job_status', { id });
    applyMigration(reply, project);
  });
}
