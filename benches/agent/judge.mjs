// Sets up a task's project, and judges a patch by running the result.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { mustRun, run } from '../../tests/judge/shell.mjs';
import { workspace } from '../../tests/sdk/session.mjs';

const SHOP = path.join(import.meta.dirname, '../../testdata/agent');
const FILES = { small: 5, large: 5000 };

process.env.PATH += path.delimiter + path.join(import.meta.dirname, '../../tests/types/node_modules/.bin');

/** A tree of modules, each of which adds up two others. */
function commonJsProject(/** @type {number} */ count) {
  const source = fs.mkdtempSync(path.join(os.tmpdir(), 'regraft-agent-'));
  fs.mkdirSync(path.join(source, 'src'));
  fs.writeFileSync(path.join(source, 'package.json'), JSON.stringify({ private: true, scripts: { start: 'node src/main.js' } }));
  fs.writeFileSync(path.join(source, 'src/main.js'), "const { sum1 } = require('./part1');\n\nconsole.log(sum1());\n");
  for (let number = 1; number < count; number += 1) {
    const parts = [2 * number, 2 * number + 1].filter((it) => it < count);
    const loads = parts.map((it) => `const { sum${it} } = require('./part${it}');\n`).join('');
    const sum = [number, ...parts.map((it) => `sum${it}()`)].join(' + ');
    fs.writeFileSync(path.join(source, `src/part${number}.js`), `${loads}exports.sum${number} = () => ${sum};\n`);
  }
  const project = workspace(source);
  fs.rmSync(source, { recursive: true });
  return project;
}

/** @param {import('./tasks.mjs').Task} task */
export function setUp({ commonJs }) {
  const project = commonJs ? commonJsProject(FILES[commonJs]) : workspace(SHOP);
  return { ...project, printed: mustRun('npm start --silent', project.dir).stdout };
}

/**
 * @param {import('./tasks.mjs').Task} task
 * @param {ReturnType<typeof setUp>} project
 * @param {string | undefined} patch
 * @returns {string | undefined} What is wrong with it.
 */
export function judge({ has = {}, lacks = {}, gone = [], prints = ['', ''] }, { dir, env, printed }, patch) {
  if (!patch) return 'no patch';
  mustRun('git apply "$PATCH" && rm -rf dist', dir, { env: { PATCH: path.join(env.REGRAFT_PATCH_DIR, 'inbox', `${patch}.patch`) } });
  const textOf = (/** @type {string} */ place) => run('find "$PLACE" -type f -exec cat {} +', dir, { env: { PLACE: place } }).stdout;
  const result = run('npm start --silent', dir);
  if (!result.ok) return 'the result does not build or run';
  if (result.stdout !== printed.replace(...prints)) return 'the result prints something else';
  const isDone =
    Object.entries(has).every(([place, code]) => code.test(textOf(place))) &&
    Object.entries(lacks).every(([place, code]) => !code.test(textOf(place))) &&
    gone.every((file) => !fs.existsSync(path.join(dir, file)));
  return isDone ? undefined : 'the patch is not what was asked for';
}
