// One call by an agent, and the broker's checks lead to a smaller patch that passes them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { startBroker, until } from '../broker/running.mjs';
import { mustRun } from '../judge/shell.mjs';
import { EXAMPLE, TOOL, TRANSPORTS, workspace } from './session.mjs';

test('one call leads to a narrowed, checked patch that waits for approval', async (t) => {
  const project = workspace(EXAMPLE);
  fs.writeFileSync(path.join(project.dir, 'check.sh'), 'cat lib/mon* | grep -q exports || { echo bad input; exit 1; }\n');
  mustRun("sed -i 's/\"test\": \"/&sh check.sh \\&\\& /' package.json && git add -A && git -c user.name=a -c user.email=a@example.test commit -qm check", project.dir);
  await startBroker(t, project);
  const client = await TRANSPORTS.stdio(t, project);
  const call = async (name, args) => {
    const { isError, content: [{ text }] } = await client.callTool({ name, arguments: args });
    assert.ok(!isError && Buffer.byteLength(text) <= 2048, text);
    return text;
  };

  const [whole] = (await call(TOOL, {})).match(/(?:patch|job)-[0-9a-f]{12}/);
  const story = await until(async () => (await call('job_status', { id: whole })).match(/.* is superseded.*/s)?.[0]);
  const [, narrowed] = story.match(/narrowed it to (patch-\w+), which holds back 1 file: lib\/money\.js\./) ?? assert.fail(story);
  assert.match(story, /`npm test` failed \(status 1\): "bad input"/);
  assert.match(story, /Verdict: pending\. It passed validation, and waits for a person\. `npm test` passed/);

  const { patches } = JSON.parse(mustRun('regraft broker list --json', project.dir, { env: project.env }).stdout);
  assert.deepEqual(patches.map((it) => [it.state, it.check_passed]), [['pending', true], ['superseded', false]]);
  assert.equal(patches[0].id, narrowed);
  assert.match(await call('job_status', {}), new RegExp(`Open: 1 patch.*"on_patch": "${narrowed}"`, 's'));
  assert.match(await call('job_status', { id: narrowed, show: 'findings' }), /fails-check/);
  const next = await call('source_edit', { file: 'NOTES.txt', new_text: 'a\n', on_patch: patches[1].id });
  assert.match(next, new RegExp(`supersedes ${narrowed}`));
});
