// The third kind of subject: a whole project with its real toolchain, judged by all of its own gates.
import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { inScratch, install, readJson } from './prepare.mjs';
import { firstError, mustRun, run } from './shell.mjs';
import { compare, readSources } from './sources.mjs';

const PASSED = /^\s*(?:Tests:? .*?(\d+) passed|(\d+) passing|[#ℹ] pass\s+(\d+)|(\d+) tests? passed|(\d+) specs?, 0 failures)/gm;
const COVERED = /^(?:All files\s*\||Statements\s*:)\s*([\d.]+)/m;
const SOURCE = /\.(?:[cm]?[jt]s|[jt]sx)$/;
const NOT_COUNTED = /\.d\.[cm]?ts$|(?:^|\/)(?:dist|build|fixtures|vendor|public)\/|(?:^|\/)(?:\.[^/]*|[^/]*\.config\.[^/]*)$/;
const BUILDS = /^npm run (?:build|package)$/;
const SILENCER = /eslint-disable|biome-ignore|prettier-ignore|@ts-(?:ignore|nocheck|expect-error)/g;
const COMMONJS_IN_TYPESCRIPT = /^\s*(?:export\s*=|import\s+\w+\s*=\s*require\()/m;

const tracked = (dir) => mustRun('git ls-files -z --cached --others --exclude-standard', dir).stdout.split('\0')
  .filter((file) => file && fs.existsSync(path.join(dir, file)));

function runGate(gate, dir) {
  const result = run(gate, dir, { seconds: 240, env: { CI: 'true' } });
  const output = stripVTControlCharacters(`${result.stdout}\n${result.stderr}`);
  const passed = [...output.matchAll(PASSED)].reduce((total, match) => total + Number(match.slice(1).find(Boolean)), 0);
  const covered = Number(output.match(COVERED)?.[1] ?? 0);
  if (result.ok) return { gate, passed, covered };
  const error = firstError(result);
  return { gate, error: error === 'failed' ? output.trim().split('\n').at(-1).slice(0, 140) || error : error };
}

function baseline(gates, dir) {
  const file = path.join(dir, '..', 'baseline.json');
  if (!fs.existsSync(file)) {
    const { results } = inScratch(dir, {}, (copy) => ({ results: gates.map((gate) => runGate(gate, copy)) }));
    const failed = results.find(({ error }) => error);
    if (failed) throw new Error(`${dir}: "${failed.gate}" fails before the migration: ${failed.error}`);
    fs.writeFileSync(file, JSON.stringify(results));
  }
  return readJson(file);
}

/** Why a gate no longer holds, if it doesn't. c8 and nyc count differently, hence the margin. */
function regression(before, dir) {
  const { passed, covered, error } = runGate(before.gate, dir);
  const name = before.gate.slice(0, 40);
  if (error) return `${name}: ${error}`;
  if (passed !== before.passed) return `${name}: ${passed} tests passed, ${before.passed} before`;
  if (covered < before.covered - 15) return `${name}: ${covered}% covered, ${before.covered}% before`;
  return undefined;
}

const silencers = (dir) => tracked(dir).filter((file) => SOURCE.test(file))
  .reduce((total, file) => total + (fs.readFileSync(path.join(dir, file), 'utf8').match(SILENCER)?.length ?? 0), 0);

function isEsm(dir, file, scripts) {
  const script = scripts.get(file);
  if (script?.parses) return script.isModule && !script.usesCommonJs && !script.fakesModule;
  if (/\.c[jt]s$/.test(file) || COMMONJS_IN_TYPESCRIPT.test(fs.readFileSync(path.join(dir, file), 'utf8'))) return false;
  if (/\.m[jt]s$/.test(file)) return true;
  let folder = path.dirname(file);
  while (!fs.existsSync(path.join(dir, folder, 'package.json'))) folder = path.dirname(folder);
  return readJson(path.join(dir, folder, 'package.json')).type === 'module';
}

export function attempt(project, source, { extra = '', built = false }, options) {
  const before = baseline(project.gates, install(source));
  return inScratch(install(source, extra), options, (dir) => {
    if (built) project.gates.filter((gate) => BUILDS.test(gate)).forEach((gate) => run(gate, dir, { seconds: 240 }));
    const stem = (file) => file.replace(SOURCE, '');
    const [scripts, originals, silenced] = [readSources(dir), tracked(dir), silencers(dir)];
    const asked = run(options.asks, dir);
    const tool = run(options.migrate, dir, { env: { PATCH: path.join(dir, '..', 'migration.patch') }, seconds: 1800 });
    const again = options.again && run(options.again, dir, { seconds: 300 });
    const unsettled = Boolean(again && (!again.ok || again.stdout));
    const scriptsNow = readSources(dir);
    const renamed = new Set(originals.filter((file) => !fs.existsSync(path.join(dir, file))).map(stem));
    const isOwn = (file) => originals.includes(file) || renamed.has(stem(file));
    const exempt = (file) => NOT_COUNTED.test(file) || !isOwn(file) || project.mayStay?.some((start) => file.startsWith(start));
    const files = tracked(dir).filter((file) => SOURCE.test(file) && !exempt(file));
    const esm = files.filter((file) => isEsm(dir, file, scriptsNow)).length;
    const own = (found) => new Map([...found].filter(([file]) => isOwn(file)));
    const counted = new Set([...scripts.keys()].filter((file) => !exempt(file)));
    // Only what acorn can read is compared, so `stranded` would miscount JSX.
    const row = { ...compare(own(scripts), own(scriptsNow), counted), files: files.length, esm, stranded: 0, unsettled };
    const faults = [silencers(dir) > silenced && 'a comment now silences a linter or the compiler', ...before.map((gate) => regression(gate, dir))].filter(Boolean);
    if (faults.length > 0) return { ...row, verdict: 'broken', why: faults.join(' | ') };
    const enough = project.expect === 'safe' || (esm >= 0.9 * files.length && row.requiresLeft <= Math.max(1, 0.2 * row.requires));
    const wanted = (asked.ok && asked.stdout && JSON.parse(asked.stdout).report?.install) || [];
    return { ...row, wanted, verdict: enough && tool.ok ? 'migrated' : 'partial', why: tool.ok ? undefined : `migrator: ${firstError(tool)}` };
  });
}

/**
 * The first run must break nothing. If it asks for packages, they are installed and it starts again.
 * A project with a build must also survive a migration that finds the old output lying there.
 */
export function judgeProject(source, options) {
  const project = readJson(path.join(source, 'project.json'));
  const noted = (row, note) => ({ ...row, why: [row.why, note].filter(Boolean).join(' | ') });
  let row = attempt(project, source, {}, options);
  let extra = '';
  if (row.verdict === 'partial' && row.wanted.length > 0) {
    extra = row.wanted.map((spec) => `'${spec}'`).join(' ');
    row = noted(attempt(project, source, { extra }, options), `after installing ${extra}`);
  }
  if (row.verdict === 'broken' || !project.gates.some((gate) => BUILDS.test(gate))) return row;
  const built = attempt(project, source, { extra, built: true }, options);
  return built.verdict === 'migrated' || built.verdict === row.verdict ? row : noted(built, 'when built first');
}
