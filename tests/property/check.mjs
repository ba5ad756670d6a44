// The property: a migrated program behaves as before, is verified, and needs no second migration.
import fs from 'node:fs';
import path from 'node:path';
import { CommandFailed, apply, propose } from './migrate.mjs';
import { countFiles, folderOf, run, write } from './project.mjs';

/** @typedef {import('./generate/program.mjs').Program} Program */
/** @typedef {import('./migrate.mjs').Migration} Migration */
/** @typedef {import('./project.mjs').Run} Run */
/** @typedef {{ kind: string, detail: string }} Failure The shrinker keeps to one `kind`. */
/** @typedef {{ program: Program, dir: string, selected: number, converted: number, failure?: Failure }} Result */

/** @param {Run} run */
const errorOf = ({ stderr }) => stderr.match(/^\w*Error\b.*/m)?.[0];

/**
 * Shrinking can leave a program that prints an object or a function, whose text may rightly change.
 * @param {Run} original
 */
const isComparable = ({ status, stdout }) => status !== 1 && status !== null && !/[[{]/.test(stdout);

/** @type {(before: Run, after: Run) => Failure | undefined} */
function compare(before, after) {
  const error = errorOf(after);
  if (error) return { kind: `throws ${error.split(':')[0]}`, detail: error };
  if (after.status !== before.status) return { kind: 'exits differently', detail: `${before.status} became ${after.status}` };
  if (after.stdout === before.stdout) return undefined;
  const [expected, actual] = [before.stdout.split('\n'), after.stdout.split('\n')];
  const line = expected.findIndex((text, index) => text !== actual[index]);
  return { kind: 'prints something else', detail: `line ${line + 1}: "${expected[line]}" became "${actual[line]}"` };
}

/** @type {(program: Program, first: Migration, second: Migration) => Failure | undefined} */
function review(program, first, second) {
  const isOurs = (file) => file.startsWith(`${folderOf(program)}/`);
  const unverified = [...first.findings, ...second.findings].find(({ code, file }) => code === 'unverified' && isOurs(file));
  if (unverified) return { kind: 'is unverified', detail: `${unverified.file}: ${unverified.reason}` };
  const again = second.files.map((file) => file.old_path).filter(isOurs);
  return again.length > 0 ? { kind: 'changes in a second migration', detail: again.join(', ') } : undefined;
}

/**
 * @param {Program[]} programs With the same flags. They share two runs of `regraft`.
 * @param {string} scratch
 * @returns {Result[]} Without the programs whose original run cannot be compared.
 */
export function check(programs, scratch) {
  const root = fs.mkdtempSync(path.join(scratch, 'batch-'));
  const originals = programs.flatMap((program) => {
    const dir = path.join(root, folderOf(program));
    write(program, dir);
    const before = run(program, dir);
    if (isComparable(before)) return [{ program, dir, before }];
    fs.rmSync(dir, { recursive: true });
    return [];
  });
  const usable = originals.map(({ program }) => program);
  if (usable.length === 0) return [];

  try {
    const first = propose(usable, root);
    apply(first, root);
    const second = propose(usable, root);
    return originals.map(({ program, dir, before }) =>
      ({ program, dir, ...countFiles(program, dir), failure: compare(before, run(program, dir)) ?? review(program, first, second) }));
  } catch (error) {
    if (!(error instanceof CommandFailed)) throw error;
    const failure = { kind: 'cannot be migrated', detail: error.message };
    // One program stops its whole batch, so find out which. If none does alone, they all count.
    const alone = usable.length > 1 ? usable.flatMap((program) => check([program], scratch)) : [];
    if (alone.some((result) => result.failure?.kind === failure.kind)) return alone;
    return originals.map(({ program, dir }) => ({ program, dir, ...countFiles(program, dir), failure }));
  }
}
