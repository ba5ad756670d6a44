// Seeded refactorings in an installed project, judged by its own checks, and then undone.
//
// Its checks take seconds, so the changes pile up and are checked in batches.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { Random } from '../property/generate/random.mjs';
import { operations } from './operations.mjs';
import { Project } from './project.mjs';
import { withShorthands } from './rounds.mjs';

const { values, positionals: [root, ...kinds] } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    batch: { type: 'string', default: '25' },
    sources: { type: 'string', default: '^src/' },
    types: { type: 'string' },
    check: { type: 'string' },
  },
});
if (kinds.length === 0 || !values.types || !values.check) {
  console.error('usage: node tests/symbols/app.mjs --types COMMAND --check COMMAND [--sources REGEX] [--seed N] [--batch N] DIR KIND=COUNT...');
  console.error('DIR is a git checkout with no changes. It is changed, and restored at the end.');
  console.error('KIND is renames, moves, members, signatures, symbol-moves, removals, rewrites or imports.');
  process.exit(2);
}

const project = new Project(path.resolve(root));
if (project.changes().size > 0) throw new Error(`${root} has changes that would be lost. Commit them first.`);
const pickers = operations(project, new Random(Number(values.seed)), new RegExp(values.sources));
const shell = (/** @type {string} */ command) => spawnSync(command, { cwd: project.root, shell: true, encoding: 'utf8', maxBuffer: 1 << 28 });
// A new parameter has no use yet.
const typeErrors = () => shell(values.types).stdout.split('\n').filter((line) => /\berror TS(?!6133: '(first|last)\d)|\bERROR\b/.test(line));
const knownErrors = typeErrors().length;
let hasFailed = false;

/** @param {string} why */
function fail(why) {
  hasFailed = true;
  console.log(`FAILED ${why}`);
}

/** @param {import('./operations.mjs').Operation[]} batch */
function checkAndUndo(batch) {
  const [errors, check] = [typeErrors(), shell(values.check)];
  const commands = batch.map((it) => it.forth.join(' ')).join('; ');
  if (errors.length > knownErrors) fail(`types, after ${commands}\n${errors.slice(0, 20).join('\n')}`);
  if (check.status !== 0) fail(`the check, after ${commands}\n${(check.stdout + check.stderr).slice(-3000)}`);
  if (batch.every((it) => it.back)) {
    for (const { back } of batch.toReversed()) {
      const { refusal, result } = project.regraft(...back);
      if (refusal) fail(`${back.join(' ')}: ${refusal}`);
      else project.apply(result.diff);
    }
    for (const [file, text] of project.changes()) {
      if (withShorthands(text) === withShorthands(project.original.get(file))) console.log(`restored but for a shorthand: ${file}`);
      else fail(`not restored: ${file}\n${shell(`git diff -U0 -- ${JSON.stringify(file)}`).stdout}`);
    }
  }
  project.restore();
}

/**
 * @param {string} kind
 * @param {number} wanted
 */
function seed(kind, wanted) {
  const batch = [];
  let [done, refused, idle] = [0, 0, 0];
  while (done < wanted && refused + idle < 3 * wanted) {
    const operation = pickers[kind](done + refused + idle);
    if (!operation) break;
    const { forth, planted = {}, gone } = operation;
    for (const [file, text] of Object.entries(planted)) fs.appendFileSync(path.join(project.root, file), text);
    const { refusal, result } = project.regraft(...forth);
    if (refusal) {
      refused += 1;
      console.log(`refused ${forth.join(' ')}: ${refusal}`);
    } else if (result.diff === '') {
      idle += 1;
    } else {
      project.apply(result.diff);
      batch.push(operation);
      done += 1;
    }
    if (gone && shell(`git grep -qF '{ ${gone} }'`).status === 0) fail(`${gone} is still there`);
    if (batch.length === Number(values.batch)) checkAndUndo(batch.splice(0));
  }
  if (batch.length > 0) checkAndUndo(batch);
  project.restore();
  console.log(`${kind}: ${done} made, ${refused} refused, ${idle} with nothing to change`);
}

for (const [kind, count] of kinds.map((it) => it.split('='))) seed(kind, Number(count));
process.exitCode = hasFailed ? 1 : 0;
