// A whole program, from a seed.
import { writeBody } from './body.mjs';
import { LIBRARY, THEMES, outlineModules } from './outline.mjs';
import { Random } from './random.mjs';
import { Scope } from './scope.mjs';
import { pickHabits, render } from './style.mjs';

/**
 * @typedef {object} Module
 * @property {string} name
 * @property {string} file
 * @property {import('./code.mjs').Code[]} body
 * @property {import('./style.mjs').Habit[]} habits
 */
/**
 * @typedef {object} Program
 * @property {number} seed
 * @property {Module[]} modules The entry first.
 * @property {string} [published] The package's `main`. Without one, it is private.
 * @property {string} [only] The folder for `--only`.
 * @property {string} [targetNode] The version for `--target-node`.
 */

/**
 * @param {number} seed
 * @returns {Program}
 */
export function generate(seed) {
  const random = new Random(seed);
  const themes = new Set(random.subset(THEMES, 0.4));
  const modules = outlineModules(random, themes).map((outline) => ({
    name: outline.name,
    file: outline.file,
    body: writeBody(new Scope(random, themes, outline)),
    habits: pickHabits(random),
  }));
  return {
    seed,
    modules,
    published: random.chance(0.35) ? modules[random.between(0, 1)].file : undefined,
    only: random.chance(0.15) && modules.some(({ file }) => file.startsWith(`${LIBRARY}/`)) ? LIBRARY : undefined,
    targetNode: random.chance(0.12) ? '18' : undefined,
  };
}

/**
 * @param {Program} program
 * @returns {[file: string, text: string][]}
 */
export function filesOf({ seed, modules, published }) {
  const manifest = { name: `seed-${seed}`, version: '1.0.0', ...(published ? { main: published } : { private: true }) };
  return [['package.json', `${JSON.stringify(manifest, null, 2)}\n`], ...modules.map(({ file, body, habits }) => [file, render(body, habits)])];
}
