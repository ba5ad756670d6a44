// What two builds are compared on. regraft writes to no repository, so all runs share one checkout of a subject.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { checkOut, download, fingerprint, install, listSubjects } from '../judge/prepare.mjs';
import { cache, mustRun } from '../judge/shell.mjs';

/**
 * @typedef {object} Checkout
 * @property {string} dir
 * @property {string} [key] Stands for its contents. A repository that is read in place has none.
 * @property {string[]} [options] What a fixture passes to the migration.
 *
 * @typedef {{ name: string, prepare: () => Checkout }} Subject
 */

const TESTS = path.join(import.meta.dirname, '..');
const CHECKOUTS = path.join(cache, 'compare', 'checkouts');

export const hash = (data) => createHash('sha256').update(data).digest('hex').slice(0, 16);

/** The folder that `fill` makes for `identity`. It appears whole, since several runs may be at work. */
function once(identity, fill) {
  const home = path.join(CHECKOUTS, hash(identity));
  if (fs.existsSync(home)) return home;
  fs.mkdirSync(CHECKOUTS, { recursive: true });
  const draft = fs.mkdtempSync(`${home}-`);
  try {
    fill(draft);
    fs.renameSync(draft, home);
  } catch (error) {
    fs.rmSync(draft, { recursive: true, force: true });
    if (!fs.existsSync(home)) throw error;
  }
  return home;
}

const checkoutIn = (home) => ({ dir: path.join(home, 'project'), key: path.basename(home) });
const copyOf = (source, identity = source) => checkoutIn(once(identity, (home) => checkOut(source, home)));

/** The test runner and the compiler that fixtures find in the folder above their own. */
function fixtureTools() {
  const home = once(fs.readFileSync(path.join(TESTS, 'package-lock.json')), (draft) => {
    mustRun('cp -aT "$TESTS/node_modules/." node_modules || { echo "Run tests/install first." >&2; false; }', draft, { env: { TESTS }, seconds: 300 });
  });
  return path.join(home, 'node_modules');
}

/** A fixture is a header, and then each file under a `--- path` line. */
function unpack(fixture) {
  const text = fs.readFileSync(fixture, 'utf8');
  const [header, ...sections] = text.split('\n--- ');
  const tools = fixtureTools();
  const home = once(tools + text, (draft) => {
    const dir = path.join(draft, 'project');
    for (const section of sections) {
      const [name, ...lines] = section.split('\n');
      const file = path.join(dir, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, `${lines.join('\n').replace(/\n+$/, '')}\n`);
    }
    mustRun('git init -q', dir);
    fs.symlinkSync(tools, path.join(draft, 'node_modules'));
  });
  return { ...checkoutIn(home), options: header.match(/^args: (.*)$/m)?.[1].split(/\s+/) };
}

/**
 * @param {string} source
 * @returns {Subject[]}
 */
export function subjectsOf(source) {
  const name = path.join(path.basename(path.dirname(source)), path.basename(source));
  const has = (file) => fs.existsSync(path.join(source, file));
  if (fs.statSync(source).isFile()) {
    if (source.endsWith('.txt')) return [{ name, prepare: () => unpack(source) }];
    return listSubjects(source).map(({ spec }) => ({ name: `packages/${spec.name}`, prepare: () => copyOf(download(spec)) }));
  }
  if (has('case.json')) return [{ name, prepare: () => copyOf(source, fingerprint(source)) }];
  if (has('project.json') && !has('.git')) return [{ name, prepare: () => copyOf(install(source)) }];
  if (has('.git') || has('package.json')) return [{ name, prepare: () => ({ dir: source }) }];
  return fs.readdirSync(source).sort()
    .map((entry) => path.join(source, entry))
    .filter((entry) => entry.endsWith('.txt') || fs.statSync(entry).isDirectory())
    .flatMap(subjectsOf);
}
