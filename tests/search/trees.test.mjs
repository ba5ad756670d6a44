// Compares the expressions in the trees that patterns are matched on with swc's: each side has to
// have every one of the other's, of the same kind and over the same text.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { test } from 'node:test';
import { mustRun } from '../judge/shell.mjs';
import { cached } from './downloads.mjs';

const SOURCES = [['rxjs@7.8.1', 'src'], ['webpack@5.97.1', 'lib'], ['react-aria-components@1.5.0', 'src'], ['@tanstack/react-router@1.95.1', 'src']];
const SWC = '@swc/core@1.13.5';
const swc = createRequire(path.join(cached(SWC, (dir) => mustRun(`echo {} > package.json && npm install --silent ${SWC}`, dir)), '_'))('@swc/core');

/** tree-sitter's kinds of the expressions that hold others, and swc's. */
const KINDS = {
  array: 'ArrayExpression',
  arrow_function: 'ArrowFunctionExpression',
  as_expression: 'TsAsExpression TsConstAssertion',
  'assignment_expression augmented_assignment_expression': 'AssignmentExpression',
  await_expression: 'AwaitExpression',
  binary_expression: 'BinaryExpression',
  call_expression: 'CallExpression TaggedTemplateExpression',
  'jsx_element jsx_self_closing_element': 'JSXElement JSXFragment',
  'member_expression subscript_expression': 'MemberExpression SuperPropExpression JSXMemberExpression',
  new_expression: 'NewExpression',
  non_null_expression: 'TsNonNullExpression',
  object: 'ObjectExpression',
  satisfies_expression: 'TsSatisfiesExpression',
  sequence_expression: 'SequenceExpression',
  template_string: 'TemplateLiteral',
  ternary_expression: 'ConditionalExpression',
  type_assertion: 'TsTypeAssertion',
  'unary_expression update_expression': 'UnaryExpression UpdateExpression',
  yield_expression: 'YieldExpression',
};
/** Inside these, tree-sitter's grammar borrows the kinds of expressions for types. */
const TYPES = ['TsTypeQuery', 'TsLiteralType', 'TsImportType', 'TsExpressionWithTypeArguments'];

/** @returns {{ type: string, start: number, end: number }[]} With offsets in characters. */
function nodesOf(/** @type {string} */ file, /** @type {string} */ text) {
  const syntax = file.endsWith('.js') ? { syntax: 'ecmascript', jsx: true } : { syntax: 'typescript', tsx: file.endsWith('x'), decorators: true };
  // Its spans count bytes from an origin of its own, which the semicolon shows.
  const { body } = swc.parseSync(`;${text.replace(/^#!/, '//')}`, { ...syntax, isModule: 'unknown' });
  const characters = [...text].flatMap((it, index) => Array(Buffer.byteLength(it)).fill(index)).concat([...text].length);
  const nodes = [];
  JSON.stringify(body, (_, node) => {
    if (node?.type && node.span) nodes.push({ type: node.type, start: characters[node.span.start - body[0].span.end], end: characters[node.span.end - body[0].span.end] });
    return node;
  });
  return nodes;
}

/** @param {string} file */
function read(file) {
  const text = fs.readFileSync(file, 'utf8');
  const lineStarts = [0, ...[...text].flatMap((it, index) => (it === '\n' ? [index + 1] : []))];
  const nodes = nodesOf(file, text);
  return { nodes, types: nodes.filter((it) => TYPES.includes(it.type)), offset: ({ line, column }) => lineStarts[line - 1] + column - 1 };
}

for (const [name, folder] of SOURCES) {
  test(name, (t) => {
    const cwd = path.join(cached(name, (dir) => mustRun(`npm pack --silent ${name} && tar -xzf *.tgz --no-same-owner`, dir)), 'package', folder);
    const names = fs.readdirSync(cwd, { recursive: true }).filter((it) => /\.[jt]sx?$/.test(it));
    const files = new Map(names.map((file) => [file, read(path.join(cwd, file))]));
    const inCode = (all) => {
      const isInType = ({ file, start, end }) => files.get(file).types.some((it) => it.start <= start && end <= it.end);
      return new Set(all.filter((it) => !isInType(it)).map(({ file, start, end }) => `${file} ${start}-${end}`));
    };
    let compared = 0;
    for (const [kinds, types] of Object.entries(KINDS)) {
      const rule = JSON.stringify({ rule: { any: kinds.split(' ').map((kind) => ({ kind })) } });
      const { stdout } = spawnSync('regraft', ['search', '--json', '--rule', rule], { cwd, encoding: 'utf8', maxBuffer: Infinity });
      const { matches, findings } = JSON.parse(stdout);
      assert.deepEqual(findings.map((it) => `${it.file}:${it.line}`), []);
      const ours = inCode(matches.map((it) => ({ file: it.file, start: files.get(it.file).offset(it), end: files.get(it.file).offset(it.end) })));
      const theirs = inCode([...files].flatMap(([file, { nodes }]) => nodes.filter((it) => types.split(' ').includes(it.type)).map((it) => ({ ...it, file }))));
      const lacking = (one, other) => [...other].filter((it) => !one.has(it)).slice(0, 5);
      assert.deepEqual({ kinds, missing: lacking(ours, theirs), extra: lacking(theirs, ours) }, { kinds, missing: [], extra: [] });
      compared += theirs.size;
    }
    t.diagnostic(`${compared} expressions in ${files.size} files`);
  });
}
