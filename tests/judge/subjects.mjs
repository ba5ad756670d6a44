// Judges a subject of any kind, and holds two: a small case with a main.js, and a published package with its own tests.
import fs from 'node:fs';
import path from 'node:path';
import { download, inScratch, readJson } from './prepare.mjs';
import { judgeProject } from './projects.mjs';
import { firstError, mustRun, run } from './shell.mjs';
import { compare, readSources } from './sources.mjs';

export const MIGRATE_WITH_REGRAFT = 'regraft migrate . > "$PATCH" && git apply --allow-empty "$PATCH"';
export const ASK_REGRAFT = 'regraft migrate . --json';

/** Runs `command` on the original project, and notes which of its files were loaded. */
function runOriginal(command, dir) {
  const log = path.join(dir, '..', 'loaded');
  fs.writeFileSync(log, '');
  const result = mustRun(command, dir, { env: { JUDGE_LOADED: log, NODE_OPTIONS: `--require ${JSON.stringify(path.join(import.meta.dirname, 'record-loaded.cjs'))}` } });
  mustRun('git reset -q --hard && git clean -fdq', dir);
  return { ...result, loaded: fs.readFileSync(log, 'utf8').split('\n').filter(Boolean).map((file) => path.relative(dir, file)) };
}

function migrate(dir, loaded, options) {
  const before = readSources(dir);
  const tool = run(options.migrate, dir, { env: { PATCH: path.join(dir, '..', 'migration.patch') }, seconds: 300 });
  const again = options.again && run(options.again, dir, { seconds: 300 });
  const unsettled = Boolean(again && (!again.ok || again.stdout));
  // A runner with its own loader (Jest) records nothing: then every file counts.
  const counted = loaded.some((file) => before.has(file)) ? loaded : [...before.keys()];
  const after = readSources(dir);
  const totals = compare(before, after, new Set(counted));
  const lib = compare(before, after, new Set(counted.filter((file) => !/(^|[/.-])(test|spec)s?[/.]/.test(file))));
  return { ...totals, unsettled, libOk: lib.esm >= 0.75 * lib.files, why: tool.ok ? undefined : `migrator: ${firstError(tool)}` };
}

function judgeCase(source, options) {
  const { expect } = readJson(path.join(source, 'case.json'));
  return inScratch(source, options, (dir) => {
    const original = runOriginal('node main.js', dir);
    const row = migrate(dir, original.loaded, options);
    const entry = ['main.js', 'main.cjs', 'main.mjs'].find((file) => fs.existsSync(path.join(dir, file)));
    const result = run(`node ${entry}`, dir, { seconds: 20 });
    if (!result.ok) return { ...row, verdict: 'broken', why: firstError(result) };
    if (result.stdout !== original.stdout) return { ...row, verdict: 'broken', why: 'prints something else' };
    const enough = { safe: true, esm: row.esm === row.files, static: row.esm === row.files && row.requiresLeft === 0 }[expect];
    return { ...row, verdict: enough && !row.why ? 'migrated' : 'partial' };
  });
}

/** What a consumer sees through `require` and through a default `import`: a list of "path:type". */
function publicShape(dir) {
  const consumer = path.join(dir, '..', 'consumer');
  fs.rmSync(consumer, { recursive: true, force: true });
  fs.mkdirSync(path.join(consumer, 'node_modules'), { recursive: true });
  fs.symlinkSync(dir, path.join(consumer, 'node_modules', 'subject'));
  fs.writeFileSync(path.join(consumer, 'shape.cjs'), `
    const shape = (how, value) => [how + ':' + typeof value, ...Object.keys(value ?? {}).map((key) => how + '.' + key + ':' + typeof value[key])];
    const required = shape('require', require('subject'));
    import('subject').then((imported) => {
      require('fs').writeFileSync('shape.json', JSON.stringify([...required, ...shape('default', imported.default), ...Object.keys(imported)]));
      process.exit(0);
    });`);
  return run('node shape.cjs', consumer, { seconds: 20 }).ok ? readJson(path.join(consumer, 'shape.json')) : [];
}

export const passes = (spec, { stdout, stderr }) =>
  [...`${stdout}\n${stderr}`.matchAll(new RegExp(spec.passed, 'gm'))].reduce((total, match) => total + Number(match[1] ?? 1), 0);

/** How the untouched package behaves: measured once per Node version, and kept in `file`. */
function baseline(spec, dir, file) {
  if (!fs.existsSync(file)) {
    const original = runOriginal(spec.test, dir);
    const expected = passes(spec, original);
    if (expected === 0) throw new Error(`${spec.name}: the original run counted no tests`);
    fs.writeFileSync(file, JSON.stringify({ expected, loaded: original.loaded, shape: publicShape(dir) }));
  }
  return readJson(file);
}

function judgePackage(spec, options) {
  const source = download(spec);
  return inScratch(source, options, (dir) => {
    const { expected, loaded, shape } = baseline(spec, dir, path.join(source, '..', `baseline-${process.version}.json`));
    const row = migrate(dir, loaded, options);
    const command = readJson(path.join(dir, 'package.json')).scripts.test;
    // The script may follow renamed files, and nothing else.
    const bare = (text) => text.split(/\s+/).filter((word) => !/js|^--(require|import)$/.test(word)).join();
    if (bare(command) !== bare(spec.test)) return { ...row, verdict: 'broken', why: 'scripts.test rewritten' };
    const result = run(command, dir);
    if (!result.ok) return { ...row, verdict: 'broken', why: firstError(result) };
    const passed = passes(spec, result);
    if (passed !== expected) return { ...row, verdict: 'broken', why: `${passed} tests passed, ${expected} before` };
    const shapeNow = publicShape(dir);
    const enough = row.libOk && row.esm >= 0.9 * row.files && row.requiresLeft <= 0.2 * row.requires;
    return { ...row, apiKept: shape.every((item) => shapeNow.includes(item)), verdict: enough && !row.why ? 'migrated' : 'partial' };
  });
}

export function judgeSubject({ name, source, spec }, options) {
  if (spec) return { name, ...judgePackage(spec, options) };
  const judge = fs.existsSync(path.join(source, 'project.json')) ? judgeProject : judgeCase;
  return { name, ...judge(source, options) };
}
