// Searches and rewrites webpack with the `regraft` on PATH, and compares with the ast-grep CLI.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import * as acorn from 'acorn';
import { mustRun, npmInstall } from '../judge/shell.mjs';
import { checkOut } from '../judge/prepare.mjs';
import { cached, downloadWebpack } from './downloads.mjs';

const AST_GREP = '@ast-grep/cli@0.51.1';
const PATTERNS = fs.readFileSync(path.join(import.meta.dirname, '../../testdata/search-patterns.txt'), 'utf8').trim().split('\n');
const RULES = [
  'rule: {pattern: this.$A = $B, inside: {kind: method_definition, stopBy: end, has: {field: name, regex: ^constructor$}}}',
  'rule: {any: [{pattern: new Set($$$)}, {pattern: new WeakMap()}], not: {inside: {kind: variable_declarator}}}',
  'rule: {kind: arrow_function, has: {pattern: callback($$$), stopBy: end}}',
  'rule: {pattern: $F($A)}\nconstraints: {F: {regex: ^parse}, A: {kind: identifier}}',
  'rule: {pattern: {context: "({ type: $V })", selector: pair}}',
];

const webpack = downloadWebpack();
const scope = path.join(cached(AST_GREP, (dir) => npmInstall(dir, `--prefix . ${AST_GREP}`)), 'node_modules/@ast-grep');
const astGrep = path.join(scope, fs.readdirSync(scope).find((name) => name.startsWith('cli-')), 'ast-grep');

/**
 * @param {string} program
 * @param {string[]} args
 * @returns {any} The JSON that it prints.
 */
function json(program, args) {
  const { stdout, stderr } = spawnSync(program, args, { cwd: webpack, encoding: 'utf8', maxBuffer: 1 << 30, stdio: ['ignore', 'pipe', 'pipe'] });
  assert.ok(stdout, `${program}: ${stderr}`);
  return JSON.parse(stdout);
}

/**
 * Expects the same matches, with the same extents and the same single captures.
 * @param {import('node:test').TestContext} t
 * @param {string[]} ours Arguments of `regraft search`.
 * @param {string[]} theirs Arguments of `ast-grep`.
 */
function assertAgreement(t, ours, theirs) {
  const expected = json(astGrep, [...theirs, '--json=compact', '--globs', '*.js', '--globs', '*.ts', '.']);
  const names = [...new Set(expected.flatMap((it) => Object.keys(it.metaVariables?.single ?? {})))];
  const theirRows = expected.map(({ file, range: { start, end }, metaVariables }) =>
    [path.normalize(file), start.line + 1, start.column + 1, end.line + 1, end.column + 1, ...names.map((name) => metaVariables.single[name]?.text)]);
  const { matches, files_parsed: parsed, files_searched: searched } = json('regraft', ['search', '--json', ...ours]);
  const ourRows = matches.map(({ file, line, column, end, captures }) =>
    [file, line, column, end.line, end.column, ...names.map((name) => captures[name])]);
  assert.ok(expected.length > 0, 'a pattern without matches shows nothing');
  assert.deepEqual(ourRows.map(String).sort(), theirRows.map(String).sort());
  t.diagnostic(`${matches.length} matches, ${parsed} of ${searched} files parsed`);
}

for (const pattern of PATTERNS) {
  test(pattern, (t) => assertAgreement(t, [pattern], ['run', '--pattern', pattern]));
}

for (const rule of RULES) {
  const file = `id: rule\nlanguage: JavaScript\n${rule}`;
  test(rule, (t) => assertAgreement(t, ['--rule', file], ['scan', '--inline-rules', file]));
}

test('only the files with a literal are parsed', () => {
  const scripts = fs.readdirSync(webpack, { recursive: true }).filter((file) => /\.[jt]s$/.test(file));
  const withLiteral = scripts.filter((file) => fs.readFileSync(path.join(webpack, file), 'utf8').includes('makeSerializable'));
  assert.equal(json('regraft', ['search', '--json', 'makeSerializable($$$)']).files_parsed, withLiteral.length);
});

for (const pattern of PATTERNS) {
  test(`${pattern} rewritten to itself changes no byte`, () => {
    assert.equal(json('regraft', ['rewrite', '--json', pattern, pattern]).diff, '');
  });
}

for (const [from, to] of [
  ['new $C($$$ARGS)', 'construct__($C)($$$ARGS)'],
  ['$A === $B', 'same__($A, $B)'],
  ['if ($C) { $$$BODY }', 'if (checked__($C)) { $$$BODY }'],
  ['for (const $X of $LIST) { $$$BODY }', 'for (const $X of $LIST) {\n  try {\n    $$$BODY\n  } finally {\n    done__();\n  }\n}'],
]) {
  test(`${from} rewritten and back keeps every tree and comment`, (t) => {
    const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'regraft-rewrite-'));
    t.after(() => fs.rmSync(scratch, { recursive: true, force: true }));
    const dir = checkOut(path.join(webpack, 'lib'), scratch);
    const rewrite = (FROM, TO) => mustRun('regraft rewrite "$FROM" "$TO" | git apply', dir, { env: { FROM, TO }, seconds: 300 });
    rewrite(from, to);
    rewrite(to, from);
    for (const file of mustRun('git diff --name-only', dir).stdout.split('\n').filter(Boolean)) {
      assert.deepEqual(meaning(path.join(dir, file)), meaning(path.join(webpack, 'lib', file)), file);
    }
    t.diagnostic(mustRun('git diff --shortstat', dir).stdout.trim() || 'every byte is back');
  });
}

/**
 * A file's syntax tree and comments, without their positions.
 * @param {string} file
 */
function meaning(file) {
  const comments = [];
  const onComment = (_isBlock, text) => comments.push(text.replace(/\s+/g, ' '));
  const program = acorn.parse(fs.readFileSync(file, 'utf8'), { ecmaVersion: 'latest', allowReturnOutsideFunction: true, onComment });
  const tree = JSON.stringify(program, (key, value) => (['start', 'end', 'bigint', 'value'].includes(key) && typeof value !== 'object' ? undefined : value));
  return { tree: createHash('sha256').update(tree).digest('hex'), comments: comments.sort() };
}
