#!/usr/bin/env node
// Judges the `regraft` on PATH, and compares the score with the committed one. See ../judge/README.md.
// The packages retry and robots-parser time their own code, and can fail on a busy machine.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { Worker } from 'node:worker_threads';
import { describeRow, describeTotals, total } from '../judge/rows.mjs';
import { listSubjects } from '../judge/prepare.mjs';

/** @typedef {import('../judge/rows.mjs').Row} Row */

const SETS = new Map([['cases', 'cases'], ['packages', 'packages.json'], ['projects', 'projects']]);
const SUBJECTS_AT_A_TIME = 2;

/** @param {Row} row */
const fallsShort = (row) =>
  row.verdict !== 'migrated' || row.apiKept === false || row.commentsLost > 0 || row.stranded > 0 || row.unsettled;

/**
 * @param {object[]} subjects
 * @returns {Promise<Row[]>} In the order of `subjects`.
 */
async function judgeAll(subjects) {
  const rows = [];
  const queue = subjects.entries();
  const drainQueue = async () => {
    const worker = new Worker(new URL('worker.mjs', import.meta.url));
    for (const [index, subject] of queue) {
      worker.postMessage(subject);
      const [row] = await once(worker, 'message');
      if (fallsShort(row)) console.log(describeRow(row, row.why));
      rows[index] = row;
    }
    await worker.terminate();
  };
  await Promise.all(Array.from({ length: SUBJECTS_AT_A_TIME }, drainQueue));
  return rows;
}

/**
 * @param {string[]} committed
 * @param {string[]} measured
 */
const drift = (committed, measured) => [
  ...committed.filter((line) => !measured.includes(line)).map((line) => `- ${line}`),
  ...measured.filter((line) => !committed.includes(line)).map((line) => `+ ${line}`),
];

/** @param {string} message */
function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

const { values: { update }, positionals: [set] } = parseArgs({
  allowPositionals: true,
  options: { update: { type: 'boolean', default: false } },
});
if (!SETS.has(set)) {
  console.error('usage: scoreboard.mjs cases|packages|projects [--update]');
  process.exit(2);
}

const rows = await judgeAll(listSubjects(path.join(import.meta.dirname, '../../testdata', SETS.get(set))));
// The reasons stay out: they quote Node, whose wording changes between releases.
const measured = [...rows.filter(fallsShort).map((row) => describeRow(row)), describeTotals(total(rows))];
console.log(`${set}: ${measured.at(-1)}`);

const snapshot = path.join(import.meta.dirname, `${set}.txt`);
if (update) fs.writeFileSync(snapshot, `${measured.join('\n')}\n`);
const committed = fs.existsSync(snapshot) ? fs.readFileSync(snapshot, 'utf8').trimEnd().split('\n') : [];
const changes = drift(committed, measured);
if (changes.length > 0) fail(`The score differs from ${snapshot}:\n${changes.join('\n')}\nIf that is intended, run again with --update.`);

const unsettled = rows.filter((row) => row.unsettled).map((row) => row.name);
if (unsettled.length > 0) fail(`A second migration must propose nothing, but does on: ${unsettled.join(', ')}`);
