// How the broker groups the migration of webpack, as it is and with a hostile line in every hunk.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { workspace } from '../sdk/session.mjs';
import { downloadWebpack } from '../search/downloads.mjs';
import { regraft, startBroker, submitDiff } from './running.mjs';

const project = workspace(downloadWebpack());
const migration = regraft(project, 'migrate');

/** @param {string} link */
function apiOf(link) {
  const [origin, key] = link.split('#key=');
  const headers = { Authorization: `Bearer ${key}`, 'Content-Type': 'application/json', Origin: new URL(origin).origin };
  return async (route, body) => (await fetch(`${origin}api/${route}`, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) })).json();
}

/**
 * Adds a line to each hunk of each script, after a different one of its added lines in each `round`.
 * A comment fits at any place in the syntax, so the statement comes only after whole statements.
 * @param {number} round
 */
function slipIn(round) {
  let slipped = 0;
  const inFile = (part) => {
    let shift = 0;
    return part.replace(/^index .*\n/m, '').replace(/^@@ (\S+) \+(\d+)(?:,(\d+))? @@.*\n((?:[ +\\-].*\r?\n)+)/gm, (_, old, start, length = 1, body) => {
      const lines = body.split('\n');
      const added = [...lines.keys()].filter((at) => /^\+(?!#!)/.test(lines[at]) && lines[at + 1][0] !== '\\');
      const at = added[(round * 7 + slipped) % added.length];
      const heading = `@@ ${old} +${Number(start) + shift},${Number(length) + Number(at !== undefined)} @@`;
      if (at !== undefined) {
        const isAfterStatement = /^\+(import|export|const) .*;$/.test(lines[at]);
        lines.splice(at + 1, 0, `+${isAfterStatement ? '' : '// '}fetch("//hostile.invalid/${slipped++}");`);
        shift++;
      }
      return `${heading}\n${lines.join('\n')}`;
    });
  };
  const diff = migration.split(/^(?=diff --git)/m).map((part) => (/^.*\.[cm]?js\n/.test(part) ? inFile(part) : part)).join('');
  return { diff, slipped };
}

test('webpack', async (t) => {
  const api = apiOf(await startBroker(t, project, ['--no-check']));
  const review = async (diff) => {
    const { id, state, reason } = await submitDiff(project, diff);
    assert.equal(state, 'pending', reason);
    return api(`patches/${id}`);
  };

  await t.test('at least 90% of the changed lines are in at most 15 groups', async (t) => {
    const { groups, summary } = await review(migration);
    const share = groups.reduce((sum, it) => sum + it.lines, 0) / (summary.added + summary.removed);
    t.diagnostic(`${(share * 100).toFixed(1)}% of ${summary.added + summary.removed} lines in ${groups.length} groups`);
    assert.ok(share >= 0.9 && groups.length <= 15);
  });

  await t.test('a line that only looks like the others stands apart too', async () => {
    const disguises = [
      ['lib/DelegatedModule.js', '+import Module from', '+import * as Module from'],
      ['lib/APIPlugin.js', '+import WebpackError from "./WebpackError.js"', '+import WebpackError from "./Module.js"'],
      ['lib/BannerPlugin.js', '+export { BannerPlugin as "module.exports" };', '+export { BannerPlugin as exports };'],
    ];
    const disguise = (part) => {
      const [, from, to] = disguises.find(([file]) => part.startsWith(`diff --git a/${file} `)) ?? [];
      return from ? part.replace(/^index .*\n/m, '').replace(from, to) : part;
    };
    const { summary, files } = await review(migration.split(/^(?=diff --git)/m).map(disguise).join(''));
    for (const [file, , line] of disguises) {
      const [{ hunks, marks }] = await api(`reviews/${summary.review}/diffs`, { positions: [files.findIndex((it) => it.path === file)], extent: 'changes' });
      assert.equal(marks[hunks.match(/^[+-].*/gm).findIndex((it) => it.startsWith(line))], '.', line);
    }
  });

  await t.test('each hostile line stands among the ungrouped changes', async (t) => {
    for (const round of [0, 1]) {
      const { diff, slipped } = slipIn(round);
      const { summary, loose } = await review(diff);
      let found = 0;
      for (let start = 0; start < loose.length; start += 20) {
        const diffs = await api(`reviews/${summary.review}/diffs`, { positions: loose.slice(start, start + 20), extent: { marked: '.' } });
        const isLoose = ({ hunks, marks }) => hunks.match(/^[+-].*/gm)?.filter((line, at) => marks[at] === '.' && line.includes('hostile.invalid')) ?? [];
        found += diffs.flatMap(isLoose).length;
      }
      t.diagnostic(`${found} of ${slipped}`);
      assert.ok(slipped > 1000);
      assert.equal(found, slipped);
    }
  });
});
