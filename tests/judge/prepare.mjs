// Lists subjects, and puts them on disk with their dependencies.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { cache, mustRun, npmInstall } from './shell.mjs';

export const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, ''));

/** The subjects of a set: a folder of cases or projects, or a JSON list of packages. */
export function listSubjects(set) {
  return fs.statSync(set).isDirectory()
    ? fs.readdirSync(set).sort().map((name) => ({ name, source: path.resolve(set, name) }))
    : readJson(set).map((spec) => ({ name: spec.name, spec }));
}

/** Makes `project` in `scratch`: a git repository with a copy of `source` and its dependencies. */
export function checkOut(source, scratch) {
  const dir = path.join(scratch, 'project');
  const env = { SOURCE: source, INSTALLED: path.join(source, 'node_modules') };
  mustRun('mkdir project && tar -C "$SOURCE" --exclude=./node_modules --exclude=./case.json -c . | tar -C project -x && chmod -R u+w project', scratch, { env });
  mustRun('find . -depth -name _node_modules -execdir mv _node_modules node_modules \\;', dir);
  // Git for Windows cannot check out a repository that has such a name.
  for (const name of fs.readdirSync(dir).filter((it) => it.includes('_QUESTION_'))) {
    fs.renameSync(path.join(dir, name), path.join(dir, name.replace('_QUESTION_', '?')));
  }
  if (fs.existsSync(env.INSTALLED)) mustRun('cp -alT "$INSTALLED" node_modules || { rm -rf node_modules; cp -aT "$INSTALLED" node_modules; }', dir, { env });
  mustRun('git init -q && echo node_modules > .git/info/exclude && git add -A && git -c user.name=judge -c user.email=judge@example.invalid commit -qm original', dir);
  return dir;
}

/** Copies `source` to a scratch folder, calls `judge` on the copy, and cleans up. */
export function inScratch(source, { keep }, judge) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'judge-')));
  try {
    const dir = checkOut(source, scratch);
    return { ...judge(dir), dir };
  } finally {
    if (!keep) fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** Downloads a package and its test dependencies once; `scripts.test` becomes the listed command. */
export function download(spec) {
  const key = createHash('sha256').update(JSON.stringify(spec)).digest('hex').slice(0, 8);
  const home = path.join(cache, `${spec.name.replace('/', '+')}@${spec.version}-${key}`);
  const dir = path.join(home, 'package');
  if (fs.existsSync(path.join(home, 'ready'))) return dir;
  fs.rmSync(home, { recursive: true, force: true });
  fs.mkdirSync(dir, { recursive: true });
  mustRun(`npm pack --silent '${spec.name}@${spec.version}' && tar -xzf *.tgz --no-same-owner --strip-components=1 -C package`, home);
  const manifest = readJson(path.join(dir, 'package.json'));
  Object.assign(manifest, { scripts: { test: spec.test }, devDependencies: spec.testDeps });
  fs.writeFileSync(path.join(dir, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  npmInstall(dir);
  fs.writeFileSync(path.join(home, 'ready'), '');
  return dir;
}

/** A hash of the names and contents of the files in a folder, and of `more`. */
export function fingerprint(folder, more = '') {
  const { stdout } = mustRun('find . -type f -print0 | sort -z | xargs -0 sha256sum', folder);
  return createHash('sha256').update(stdout + more).digest('hex');
}

/** Installs the dependencies of a whole project, which is a folder with a `project.json`, and `extra`, once. */
export function install(source, extra = '') {
  const home = path.join(cache, `project-${path.basename(source)}-${fingerprint(source, extra + process.version).slice(0, 8)}`);
  const dir = path.join(home, 'project');
  if (fs.existsSync(path.join(home, 'ready'))) return dir;
  fs.rmSync(home, { recursive: true, force: true });
  fs.cpSync(source, dir, { recursive: true });
  mustRun('chmod -R u+w . && rm project.json && find . -name _gitignore -execdir mv _gitignore .gitignore \\;', dir);
  npmInstall(dir, extra && `--save-dev ${extra}`);
  fs.writeFileSync(path.join(home, 'ready'), '');
  return dir;
}
