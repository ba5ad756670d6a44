// `--check`, on a published package with its own tests.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { mustRun } from '../judge/shell.mjs';
import { download, listSubjects } from '../judge/prepare.mjs';
import { workspace } from '../sdk/session.mjs';
import { startBroker, until, verdictOf } from './running.mjs';

const { spec } = listSubjects(path.join(import.meta.dirname, '../../testdata/packages.json')).find(({ name }) => name === 'minimist');

test(`the check passes the migration of minimist ${spec.version}, and fails a patch that breaks it`, async (t) => {
  const project = workspace(download(spec));
  await startBroker(t, project, ['--check', 'npm test']);
  const verdictOn = (name, script) => {
    mustRun(`(${script}) > ../draft && mv ../draft "$REGRAFT_PATCH_DIR/inbox/${name}"`, project.dir, { env: project.env });
    return until(() => verdictOf(project, name));
  };

  const migration = await verdictOn('migration.diff', 'regraft migrate');
  assert.equal(migration.state, 'pending');
  assert.match(migration.reason, /`npm test` passed, with the patch and without it/);

  const breakage = await verdictOn('breakage.diff', "sed -i 's/Number(/String(/' index.js && git diff && git checkout -q .");
  assert.equal(breakage.code, 'check-failed');
  assert.match(breakage.reason, /passed without it\. What failed:\nnot ok /);
});
