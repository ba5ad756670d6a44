// Static facts about a project's JavaScript files, before and after a migration.
import fs from 'node:fs';
import path from 'node:path';
import * as acorn from 'acorn';
import * as walk from 'acorn-walk';
import * as scopes from 'eslint-scope';

const COMMONJS_NAMES = new Set(['require', 'module', 'exports', '__dirname', '__filename']);
const MODULE_LINE = /require|exports|module|__dirname|__filename|use strict/;

/** Every script under `root`, by relative path. */
export function readSources(root, dir = root, type = 'commonjs', found = new Map()) {
  try {
    type = JSON.parse(fs.readFileSync(path.join(dir, 'package.json'), 'utf8').replace(/^\uFEFF/, '')).type ?? 'commonjs';
  } catch {} // No readable manifest here: the enclosing one applies.
  for (const entry of fs.readdirSync(dir, { withFileTypes: true })) {
    const file = path.join(dir, entry.name);
    const extension = path.extname(entry.name);
    if (entry.isDirectory() && !['node_modules', '.git'].includes(entry.name)) readSources(root, file, type, found);
    if (!entry.isFile() || !['.js', '.cjs', '.mjs', ''].includes(extension)) continue;
    const text = fs.readFileSync(file, 'utf8');
    if (extension === '' && !/^#!.*node/.test(text)) continue;
    found.set(path.relative(root, file), describe(text, extension === '.mjs' || (extension !== '.cjs' && type === 'module')));
  }
  return found;
}

function describe(text, isModule) {
  const comments = [];
  const facts = { text, isModule, comments, parses: false, requires: 0, usesCommonJs: false, fakesModule: false };
  const parse = (sourceType) => acorn.parse(text.replace(/^\uFEFF/, ''), {
    ecmaVersion: 'latest', sourceType, ranges: true, allowReturnOutsideFunction: sourceType === 'script',
    onComment: (_block, body) => comments.push(body.replace(/\s+/g, ' ').trim()),
  });
  const sourceType = isModule ? 'module' : 'script';
  let program;
  try {
    program = parse(sourceType);
  } catch {
    return facts;
  }
  const free = scopes.analyze(program, { ecmaVersion: 2022, sourceType, nodejsScope: !isModule, fallback: 'iteration', ignoreEval: true })
    .globalScope.through.map((reference) => reference.identifier).filter(({ name }) => COMMONJS_NAMES.has(name));
  const makesRequire = (node) => node?.type === 'CallExpression' &&
    (/createRequire/.test(node.callee.name ?? node.callee.property?.name ?? '') || node.arguments[0]?.object?.type === 'MetaProperty');
  const shims = new Set(isModule && !/function require\b/.test(text) ? ['require'] : []);
  walk.simple(program, { VariableDeclarator: ({ id, init }) => makesRequire(init) && shims.add(id.name) });
  walk.simple(program, {
    CallExpression({ callee }) {
      if ((callee.name === 'require' && free.includes(callee)) || (callee.name && shims.has(callee.name)) || makesRequire(callee)) facts.requires += 1;
    },
  });
  facts.fakesModule = program.body.flatMap((statement) => statement.declarations ?? [])
    .some(({ init }) => init?.type === 'ObjectExpression' && init.properties.length === 1 && init.properties[0].key?.name === 'exports');
  walk.simple(program, { MemberExpression: ({ object, property }) => { facts.fakesModule ||= property.name === 'exports' && !free.includes(object); } });
  return { ...facts, parses: true, usesCommonJs: free.length > 0 };
}

/** What `items` has that `others` lacks, repeats counted. */
function missing(items, others) {
  const left = new Map();
  for (const item of others) left.set(item, (left.get(item) ?? 0) + 1);
  return items.filter((item) => left.set(item, (left.get(item) ?? 0) - 1).get(item) < 0);
}

/** Compares two readings of a project. Conversion is counted over the `loaded` files only. */
export function compare(before, after, loaded) {
  const totals = { files: 0, esm: 0, requires: 0, requiresLeft: 0, commentsLost: 0, collateral: 0, lines: 0, stranded: 0 };
  for (const [file, old] of before) {
    const stem = file.replace(/\.[cm]?js$/, '');
    const now = [file, `${stem}.cjs`, `${stem}.mjs`, `${stem}.js`].map((name) => after.get(name)).find(Boolean);
    if (!old.parses) continue;
    if (!old.isModule && !file.endsWith('.cjs') && loaded.has(file)) {
      totals.files += 1;
      totals.requires += old.requires;
      totals.requiresLeft += now?.parses ? now.requires : old.requires;
      if (now?.isModule && now.parses && !now.usesCommonJs && (old.fakesModule || !now.fakesModule)) totals.esm += 1;
    }
    const lines = old.text.split('\n');
    totals.lines += lines.length;
    totals.collateral += missing(lines, now?.text.split('\n') ?? []).filter((line) => line.trim() && !MODULE_LINE.test(line)).length;
    // The comments of a file with a stand-in have gone with its code.
    const moved = before.has(`${stem}.cjs`) || !after.has(file) ? [] : after.get(`${stem}.cjs`)?.comments ?? [];
    if (!now || now.parses) totals.commentsLost += missing(old.comments, [...now?.comments ?? [], ...moved]).length;
    if (!now?.parses || (now.isModule && now.usesCommonJs && !old.isModule && !file.includes('fixtures/'))) totals.stranded += 1;
  }
  // New files count too, so that code cannot hide in a .cjs file behind a thin wrapper.
  const stemOf = (file) => file.replace(/\.[cm]?js$/, '');
  const gone = new Set([...before.keys()].filter((file) => !after.has(file)).map(stemOf));
  for (const [file, now] of after) {
    if (before.has(file) || gone.has(stemOf(file))) continue;
    totals.requiresLeft += now.requires;
    if (!now.isModule) totals.files += 1;
  }
  return totals;
}
