// The symbols of a project, as TypeScript's parser sees them, and seeded moves of its files.
import path from 'node:path';
import ts from 'typescript';

/**
 * @typedef {object} Target
 * @property {string} file
 * @property {string} name
 * @property {number} line
 * @property {number} offset
 * @property {boolean} isTopLevel
 */

const DECLARATIONS = [
  ts.isVariableDeclaration, ts.isBindingElement, ts.isParameter, ts.isFunctionDeclaration, ts.isFunctionExpression,
  ts.isClassDeclaration, ts.isInterfaceDeclaration, ts.isTypeAliasDeclaration, ts.isTypeParameterDeclaration,
  ts.isEnumDeclaration, ts.isEnumMember, ts.isModuleDeclaration, ts.isImportSpecifier, ts.isNamespaceImport, ts.isImportClause,
];

/** @param {ts.Node} node */
const isExportAssignment = (node) =>
  ts.isPropertyAccessExpression(node) && /^(module\.)?exports$/.test(node.expression.getText()) &&
  ts.isBinaryExpression(node.parent) && node.parent.left === node;

/**
 * @param {string} file
 * @param {ts.SourceFile} source
 * @returns {Target[]}
 */
export function targetsOf(file, source) {
  const targets = [];
  const visit = (/** @type {ts.Node} */ node, /** @type {boolean} */ isTopLevel) => {
    const declares = DECLARATIONS.some((is) => is(node)) || isExportAssignment(node);
    if (declares && node.name && ts.isIdentifier(node.name) && !['this', 'global', 'default'].includes(node.name.text)) {
      const offset = node.name.getStart();
      const line = source.getLineAndCharacterOfPosition(offset).line + 1;
      targets.push({ file, name: node.name.text, line, offset, isTopLevel: isTopLevel && !ts.isTypeParameterDeclaration(node) });
    }
    ts.forEachChild(node, (child) => visit(child, isTopLevel && !ts.isFunctionLike(node)));
  };
  visit(source, true);
  return targets;
}

/**
 * A file or a folder, and a place for it: a new folder, another folder, or a new name.
 * @param {import('../property/generate/random.mjs').Random} random
 * @param {string[]} files Those that may move.
 * @param {number} round
 */
export function pickMove(random, files, round) {
  const file = random.pick(files);
  const folders = [...new Set(files.map((it) => path.dirname(it)))];
  const isFolder = path.dirname(file) !== '.' && random.chance(0.2);
  const from = isFolder ? path.dirname(file) : file;
  const [folder, name] = [path.dirname(from), path.basename(from)];
  const other = random.pick(folders.filter((it) => !`${it}/`.startsWith(`${from}/`)).concat(folder));
  const to = random.pick([
    path.join(folder, `moved${round}`, name),
    path.join(other, `moved${round}`, 'deep', name),
    path.join(other, `moved${round}-${name}`),
    path.join(folder, `moved${round}-${name}`),
  ]);
  return { from, to };
}
