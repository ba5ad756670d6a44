// Compares the expressions in the trees that patterns are matched on with those of TypeScript's parser.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import ts from 'typescript';
import { mustRun } from '../judge/shell.mjs';
import { cached } from './downloads.mjs';

const SOURCES = [['rxjs@7.8.1', 'src'], ['webpack@5.97.1', 'lib'], ['react-aria-components@1.5.0', 'src'], ['@tanstack/react-router@1.95.1', 'src']];
const { SyntaxKind } = ts;
const isAssignment = (node) => node.operatorToken.kind >= SyntaxKind.FirstAssignment && node.operatorToken.kind <= SyntaxKind.LastAssignment;
const isInType = (node) => Boolean(ts.findAncestor(node, (it) => ts.isTypeNode(it) && !(ts.isExpressionWithTypeArguments(it) && !ts.isPartOfTypeNode(it))));

/** By tree-sitter's kinds. */
const KINDS = {
  await_expression: ts.isAwaitExpression,
  'assignment_expression augmented_assignment_expression': (it) => ts.isBinaryExpression(it) && isAssignment(it) && !isDefault(it),
  binary_expression: (it) => ts.isBinaryExpression(it) && !isAssignment(it) && it.operatorToken.kind !== SyntaxKind.CommaToken,
  call_expression: (it) => ts.isCallExpression(it) || ts.isTaggedTemplateExpression(it),
  'member_expression subscript_expression': (it) => ts.isPropertyAccessExpression(it) || ts.isElementAccessExpression(it),
  new_expression: ts.isNewExpression,
  ternary_expression: ts.isConditionalExpression,
  arrow_function: ts.isArrowFunction,
  'unary_expression update_expression': (it) =>
    [ts.isPrefixUnaryExpression, ts.isPostfixUnaryExpression, ts.isTypeOfExpression, ts.isVoidExpression, ts.isDeleteExpression].some((is) => is(it)),
};

/** The `a = 1` of `[a = 1] = list`. */
const isDefault = (node) => ts.isArrayLiteralExpression(node.parent) && ts.isBinaryExpression(node.parent.parent) && node.parent.parent.left === node.parent;

/** @param {string} file */
function nodesOf(file) {
  const source = ts.createSourceFile(file, fs.readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true);
  const nodes = [];
  const visit = (node) => {
    nodes.push(node);
    node.forEachChild(visit);
  };
  visit(source);
  const place = (offset) => {
    const { line, character } = source.getLineAndCharacterOfPosition(offset);
    return `${line + 1}:${[...source.text.slice(offset - character, offset)].length + 1}`;
  };
  return nodes.filter((node) => ts.isExpression(node)).map((node) => ({ node, range: `${place(node.getStart())}-${place(node.end)}` }));
}

for (const [name, folder] of SOURCES) {
  test(name, (t) => {
    const cwd = path.join(cached(name, (dir) => mustRun(`npm pack --silent ${name} && tar -xzf *.tgz --no-same-owner`, dir)), 'package', folder);
    const files = fs.readdirSync(cwd, { recursive: true }).filter((it) => /\.[jt]sx?$/.test(it));
    const nodes = files.flatMap((file) => nodesOf(path.join(cwd, file)).map((it) => ({ ...it, file })));
    let compared = 0;
    for (const [kinds, isOfKind] of Object.entries(KINDS)) {
      const rule = JSON.stringify({ rule: { any: kinds.split(' ').map((kind) => ({ kind })) } });
      const options = { cwd, encoding: 'utf8', maxBuffer: Infinity };
      const { matches, findings } = JSON.parse(spawnSync('regraft', ['search', '--json', '--rule', rule], options).stdout);
      assert.deepEqual(findings.map((it) => `${it.file}:${it.line}`), []);
      const ours = new Set(matches.map(({ file, line, column, end }) => `${file} ${line}:${column}-${end.line}:${end.column}`));
      const theirs = nodes.filter(({ node }) => isOfKind(node) && !isInType(node)).map(({ file, range }) => `${file} ${range}`);
      assert.deepEqual(theirs.filter((it) => !ours.has(it)).slice(0, 10), [], kinds);
      compared += theirs.length;
    }
    t.diagnostic(`${compared} expressions in ${files.length} files`);
  });
}
