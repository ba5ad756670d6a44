// Seeded renames and moves in an installed application, judged by its own checks, and then undone.
//
// Its checks take seconds, so the changes pile up and are checked in batches.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { parseArgs } from 'node:util';
import ts from 'typescript';
import { Random } from '../property/generate/random.mjs';
import { Project } from './project.mjs';
import { withShorthands } from './rounds.mjs';
import { pickMove, targetsOf } from './targets.mjs';

const { values, positionals: [root] } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    renames: { type: 'string', default: '100' },
    moves: { type: 'string', default: '50' },
    batch: { type: 'string', default: '25' },
    movable: { type: 'string', default: '^src/' },
    types: { type: 'string' },
    build: { type: 'string' },
  },
});
if (!root || !values.types || !values.build) {
  console.error('usage: node tests/symbols/app.mjs --types COMMAND --build COMMAND [--movable REGEX] [--seed N] [--renames N] [--moves N] [--batch N] DIR');
  console.error('DIR is a git checkout with no changes. It is changed, and restored at the end.');
  process.exit(2);
}

const project = new Project(path.resolve(root));
if (project.changes().size > 0) throw new Error(`${root} has changes that would be lost. Commit them first.`);
const random = new Random(Number(values.seed));
const shell = (/** @type {string} */ command) => spawnSync(command, { cwd: project.root, shell: true, encoding: 'utf8', maxBuffer: 1 << 28 });
const typeErrors = () => shell(values.types).stdout.split('\n').filter((line) => /\berror TS|\bERROR\b/.test(line)).length;
const knownErrors = typeErrors();
/** @type {string[]} */
const failures = [];

/** The declarations of a script, or of a component's blocks. */
function symbolsOf(/** @type {string} */ file) {
  const blank = (/** @type {string} */ text) => text.replace(/[^\n]/g, ' ');
  const text = project.read(file);
  const code = /\.(vue|svelte)$/.test(file) ? text.replace(/(^|<\/script>)[^]*?(<script[^>]*>|$)/g, blank) : text;
  return targetsOf(file, ts.createSourceFile(file.replace(/\.(vue|svelte)$/, '.ts'), code, ts.ScriptTarget.Latest, true));
}

/** @param {string[][]} batch The commands that undo it. */
function checkAndUndo(batch) {
  const added = typeErrors() - knownErrors;
  if (added > 0) failures.push(`${added} new type errors after ${batch.map((it) => it.join(' ')).join('; ')}`);
  if (shell(values.build).status !== 0) failures.push(`no build after ${batch.map((it) => it.join(' ')).join('; ')}`);
  for (const back of batch.toReversed()) {
    const { refusal, result } = project.regraft(...back);
    if (refusal) failures.push(`${back.join(' ')}: ${refusal}`);
    else project.apply(result.diff);
  }
  for (const [file, text] of project.changes()) {
    if (withShorthands(text) === withShorthands(project.original.get(file))) console.log(`restored but for a shorthand: ${file}`);
    else failures.push(`not restored: ${file}\n${shell('git diff -U0').stdout}`);
  }
  project.restore();
}

/**
 * @param {string} kind
 * @param {number} wanted
 * @param {(round: number) => string[][]} pick A command, and its opposite.
 */
function seed(kind, wanted, pick) {
  let [done, refused, batch] = [0, 0, []];
  while (done < wanted && refused < 3 * wanted) {
    const [forth, back] = pick(done);
    const { refusal, result } = project.regraft(...forth);
    if (refusal) {
      refused += 1;
      console.log(`refused ${refusal}`);
      continue;
    }
    project.apply(result.diff);
    batch.push(back);
    done += 1;
    if (batch.length === Number(values.batch) || done === wanted) {
      checkAndUndo(batch);
      batch = [];
    }
  }
  if (done < wanted) failures.push(`only ${done} ${kind} were made`);
  console.log(`${done} ${kind}, ${refused} refused`);
}

seed('renames', Number(values.renames), (round) => {
  const symbols = project.files().filter((file) => /^src\/.*\.([jt]sx?|vue|svelte)$/.test(file)).flatMap(symbolsOf);
  const { file, name, line } = random.pick(symbols.filter((it) => it.isTopLevel === (round % 3 > 0)));
  const command = (/** @type {string[]} */ ...names) => ['rename', file, ...names, '--line', String(line)];
  return [command(name, `${name}No${round}`), command(`${name}No${round}`, name)];
});
seed('moves', Number(values.moves), (round) => {
  const { from, to } = pickMove(random, project.files().filter((file) => new RegExp(values.movable).test(file)), round);
  return [['move', from, to], ['move', to, from]];
});
for (const failure of failures) console.log(`FAILED ${failure}`);
process.exitCode = failures.length === 0 ? 0 : 1;
