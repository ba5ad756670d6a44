#!/usr/bin/env node
// Has a debug build of regraft do without its knowledge of one tool at a time, and judges what
// `--prove` then gives. No project may end up broken.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { inScratch, install, listSubjects, readJson } from '../judge/prepare.mjs';
import { attempt } from '../judge/projects.mjs';
import { run } from '../judge/shell.mjs';

const TABLE = path.join(import.meta.dirname, '../../src/crates/refactor/esm/tools/mod.rs');
const TOOLS = [...fs.readFileSync(TABLE, 'utf8').matchAll(/^ {4}\("(\w+)", \w+::TOOL\)/gm)].map(([, name]) => name);

const { values: { only, gates }, positionals: [set] } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string' }, gates: { type: 'boolean', default: false } },
});
if (!set) {
  console.error('usage: forgotten.mjs PROJECTS_DIR [--only a,b] [--gates]\n  --gates  Prove with the gates of project.json, instead of the checks that are found');
  process.exit(2);
}

/** @param {string} word */
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * @param {string} source
 * @returns {string[]} One tool for each patch that differs from the usual one.
 */
function toolsThatMatter(source) {
  const { tools } = inScratch(install(source), {}, (dir) => {
    const patch = (tool) => run('regraft migrate', dir, { env: { REGRAFT_FORGET_TOOL: tool } }).stdout;
    const seen = new Set([patch(''), '']);
    return { tools: TOOLS.filter((tool) => seen.size < seen.add(patch(tool)).size) };
  });
  return tools;
}

const totals = { tried: 0, narrowed: 0, broken: 0 };
for (const { name, source } of listSubjects(set).filter((it) => !only || only.split(',').includes(it.name))) {
  const project = readJson(path.join(source, 'project.json'));
  const checks = gates ? project.gates.map((gate) => `--check ${quoted(gate)}`).join(' ') : '--prove';
  for (const tool of toolsThatMatter(source)) {
    const migrate = `REGRAFT_FORGET_TOOL=${tool} regraft migrate ${checks} > "$PATCH" 2> "$PATCH.log" || { cat "$PATCH.log" >&2; exit 1; }
      git apply --allow-empty "$PATCH"`;
    const row = attempt(project, source, {}, { migrate, asks: 'true', keep: true });
    const scratch = path.dirname(row.dir);
    const account = fs.readFileSync(path.join(scratch, 'migration.patch.log'), 'utf8').match(/(?<=^ {2})(?:Narrowed|Plainer|Time).{0,60}/gm) ?? [];
    fs.rmSync(scratch, { recursive: true, force: true });
    totals.tried++;
    totals.narrowed += Number(account.length > 1);
    totals.broken += Number(row.verdict === 'broken');
    console.log([`${row.verdict.padEnd(8)} ${name} without ${tool}`, ...account, row.why].filter(Boolean).join(' | '));
  }
}
console.log(`tried ${totals.tried}, narrowed ${totals.narrowed}, broken ${totals.broken}`);
process.exit(totals.tried > 0 && totals.broken === 0 ? 0 : 1);
