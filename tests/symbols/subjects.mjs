// The projects that are renamed in and moved about.
import fs from 'node:fs';
import path from 'node:path';
import { cache, mustRun } from '../judge/shell.mjs';
import { download } from '../judge/prepare.mjs';

const TESTDATA = path.join(import.meta.dirname, '../../testdata');

/**
 * @typedef {object} Subject
 * @property {string} source
 * @property {RegExp} movable Tests stay where the command looks for them.
 * @property {string} [test]
 * @property {string} [passed] Matches the number of tests that passed.
 */

/** Its `src`, with the `package.json` and `tsconfig.json` that it is compiled with. */
function rxjs() {
  const home = path.join(cache, 'rxjs@7.8.1-source');
  if (!fs.existsSync(path.join(home, 'ready'))) {
    fs.rmSync(home, { recursive: true, force: true });
    fs.mkdirSync(home, { recursive: true });
    mustRun('npm pack --silent rxjs@7.8.1 && tar -xzf *.tgz --no-same-owner package/src package/package.json package/tsconfig.json && touch ready', home);
  }
  return { source: path.join(home, 'package'), movable: /^src\/.*\.ts$/ };
}

/**
 * @param {string} name `rxjs`, a folder of `testdata/symbols/projects`, or a package of `testdata/packages.json`.
 * @returns {Subject}
 */
export function subjectNamed(name) {
  if (name === 'rxjs') return rxjs();
  const source = path.join(TESTDATA, 'symbols/projects', name);
  if (fs.existsSync(source)) {
    const test = JSON.parse(fs.readFileSync(path.join(source, 'package.json'), 'utf8')).scripts?.test;
    return { source, movable: /^(src|lib)\/.*\.[jt]sx?$/, test, passed: '^ok$' };
  }
  const spec = JSON.parse(fs.readFileSync(path.join(TESTDATA, 'packages.json'), 'utf8')).find((it) => it.name === name);
  if (!spec) throw new Error(`There is no subject named ${name}.`);
  return { source: download(spec), movable: /^(?!test|dist|.*\.test\.).*\.js$/, test: spec.test, passed: spec.passed };
}
