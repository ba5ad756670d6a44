// A program on disk: writing it, running it, and seeing what became of its files.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { filesOf } from './generate/program.mjs';

/** @typedef {import('./generate/program.mjs').Program} Program */
/** @typedef {{ stdout: string, stderr: string, status: number | null }} Run */

/** @param {Program} program */
export const folderOf = ({ seed }) => `seed-${seed}`;

/** @type {(program: Program, dir: string) => void} */
export function write(program, dir) {
  for (const [file, text] of filesOf(program)) {
    fs.mkdirSync(path.dirname(path.join(dir, file)), { recursive: true });
    fs.writeFileSync(path.join(dir, file), text);
  }
}

/** @type {(dir: string, file: string) => string} */
const currentName = (dir, file) =>
  ['.mjs', '.cjs'].map((extension) => file.replace(/\.js$/, extension)).find((name) => fs.existsSync(path.join(dir, name))) ?? file;

/** @type {(program: Program, dir: string) => Run} */
export function run({ targetNode }, dir) {
  // Node 18 cannot require() an ES module, and no Node may be left to guess a file's format.
  const flags = ['--no-experimental-detect-module', ...(targetNode ? ['--no-experimental-require-module'] : [])];
  // The programs read the environment, so they get none.
  return spawnSync(process.execPath, [...flags, currentName(dir, 'main.js')], { cwd: dir, env: {}, encoding: 'utf8', timeout: 20_000 });
}

/** @type {(file: string) => boolean} */
function isEsModule(file) {
  if (!file.endsWith('.js')) return file.endsWith('.mjs');
  let dir = path.dirname(file);
  while (!fs.existsSync(path.join(dir, 'package.json'))) dir = path.dirname(dir);
  return JSON.parse(fs.readFileSync(path.join(dir, 'package.json'), 'utf8')).type === 'module';
}

/**
 * Counted on disk, so that it does not rest on the migrator's own report.
 * @type {(program: Program, dir: string) => { selected: number, converted: number }}
 */
export function countFiles({ modules, only }, dir) {
  const selected = modules.filter(({ file }) => !only || file.startsWith(`${only}/`));
  return { selected: selected.length, converted: selected.filter(({ file }) => isEsModule(path.join(dir, currentName(dir, file)))).length };
}
