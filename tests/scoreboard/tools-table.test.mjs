// Each version that the manual calls tested has to be one that a project of the scoreboard installs.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

const docs = path.join(import.meta.dirname, '../../docs');

function versionsIn(project, name) {
  const manifests = fs.readdirSync(project, { recursive: true }).filter((file) => path.basename(file) === 'package.json');
  return manifests.flatMap((file) => {
    const { dependencies, devDependencies } = JSON.parse(fs.readFileSync(path.join(project, file), 'utf8'));
    return { ...dependencies, ...devDependencies }[name] ?? [];
  });
}

test('each tool in the manual has a project for each tested version', () => {
  const table = fs.readFileSync(path.join(docs, 'migration.md'), 'utf8').split('| Package | Handled | Tested on |')[1].split('\n\n')[0];
  const rows = table.trim().split('\n').slice(1);
  assert.notEqual(rows.length, 0);
  for (const row of rows) {
    const name = row.match(/`(.+?)`/)[1];
    const links = [...row.matchAll(/\[([\d.]+)\]\((.+?)\)/g)];
    assert.notEqual(links.length, 0, `${name} has no tested version`);
    for (const [, version, project] of links) {
      const installed = versionsIn(path.join(docs, project), name);
      assert.ok(installed.some((exact) => exact.startsWith(`${version}.`)), `${project} does not install ${name} ${version}`);
    }
  }
});
