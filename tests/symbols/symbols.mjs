// Seeded renames and moves, judged by TypeScript, by the project's tests, and by undoing them.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { checkOut } from '../judge/prepare.mjs';
import { Random } from '../property/generate/random.mjs';
import { Project } from './project.mjs';
import { Rounds } from './rounds.mjs';
import { isScript } from './service.mjs';
import { subjectNamed } from './subjects.mjs';
import { pickMove, targetsOf } from './targets.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: '1' }, renames: { type: 'string', default: '100' }, moves: { type: 'string', default: '50' } },
});
if (positionals.length === 0) {
  console.error('usage: node tests/symbols/symbols.mjs [--seed N] [--renames N] [--moves N] SUBJECT...');
  process.exit(2);
}

/**
 * Every other symbol is a top-level one, since those reach other files.
 * @param {Rounds} rounds
 * @param {Random} random
 */
function renameSymbols(rounds, random) {
  const files = rounds.project.tracked.filter((file) => isScript(file) && !file.startsWith('dist/'));
  const all = files.flatMap((file) => targetsOf(file, rounds.service.source(file)));
  const pools = [all.filter((it) => it.isTopLevel), all.filter((it) => !it.isTopLevel)];
  const renamed = [];
  while (renamed.length < Number(values.renames)) {
    const pool = [pools[renamed.length % 2], ...pools].find((it) => it.length > 0);
    if (!pool) throw new Error('The subject has too few symbols.');
    const [target] = pool.splice(random.between(0, pool.length - 1), 1);
    if (rounds.rename(target, `${target.name}Renamed`)) renamed.push(target);
  }
  renamed.forEach((target) => rounds.references(target));
}

/** @param {string} name */
function check(name) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'symbols-')));
  try {
    const subject = subjectNamed(name);
    const rounds = new Rounds(new Project(checkOut(subject.source, scratch)), subject);
    const random = new Random(Number(values.seed));
    renameSymbols(rounds, random);
    const movable = rounds.project.tracked.filter((file) => subject.movable.test(file));
    for (let round = 0; round < Number(values.moves); round += 1) rounds.move(pickMove(random, movable, round));

    console.log(`${name}, seed ${values.seed}`);
    for (const [what, count] of [...rounds.counts].sort()) console.log(`${String(count).padStart(7)} ${what}`);
    for (const refusal of rounds.refusals) console.log(`refused ${refusal}`);
    for (const failure of rounds.failures) console.log(`FAILED ${failure}`);
    return rounds.failures.length === 0;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

process.exitCode = positionals.map(check).every(Boolean) ? 0 : 1;
