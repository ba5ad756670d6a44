// Published packages, migrated over MCP, have to pass their own tests.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { mustRun } from '../judge/shell.mjs';
import { download, listSubjects } from '../judge/prepare.mjs';
import { passes } from '../judge/subjects.mjs';
import { connectOverHttp, migrateAndApply, startServer, workspace } from './session.mjs';

const subjects = listSubjects(path.join(import.meta.dirname, '../../testdata/packages.json'));

for (const name of ['minimist', 'qs', 'hash.js']) {
  const { spec } = subjects.find((subject) => subject.name === name);

  test(`${name} ${spec.version} passes its own tests after a migration`, async (t) => {
    const project = workspace(download(spec));
    const countPasses = () => {
      const { scripts } = JSON.parse(fs.readFileSync(path.join(project.dir, 'package.json'), 'utf8'));
      return passes(spec, mustRun(scripts.test, project.dir));
    };
    const before = countPasses();
    assert.ok(before > 0);
    await migrateAndApply(await connectOverHttp(t, await startServer(t, project)), project);
    assert.equal(countPasses(), before);
  });
}
