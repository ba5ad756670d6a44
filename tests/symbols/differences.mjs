// Compares regraft's references with the language service's, and names the reason for each difference.
import ts from 'typescript';

/** @typedef {{ file: string, offset: number, role?: string }} Place */

const key = (/** @type {Place} */ { file, offset }) => `${file}@${offset}`;
const nodeAt = (/** @type {import('./service.mjs').Service} */ service, /** @type {Place} */ { file, offset }) =>
  ts.getTouchingPropertyName(service.source(file), offset);

/**
 * @param {import('./service.mjs').Service} service
 * @param {import('./targets.mjs').Target} target
 * @param {{ file: string, line: number, column: number, role: string, name: string }[]} references
 * @returns {{ shared: number, differences: { place: string, reason?: string }[] }}
 */
export function compareReferences(service, target, references) {
  const ours = new Map(references.map((it) => {
    const source = service.source(it.file);
    const lineStart = source.getPositionOfLineAndCharacter(it.line - 1, 0);
    const place = { ...it, offset: lineStart + [...source.text.slice(lineStart, lineStart + 2 * it.column)].slice(0, it.column - 1).join('').length };
    return [key(place), place];
  }));
  const theirs = new Map(service.references(target.file, target.offset).map((place) => [key(place), place]));
  const describe = (side, place, reason) => {
    const { line, character } = service.source(place.file).getLineAndCharacterOfPosition(place.offset);
    return { place: `only ${side} lists ${place.file}:${line + 1}:${character + 1}`, reason };
  };
  const onlyOurs = [...ours.values()].filter((place) => !theirs.has(key(place)));
  const onlyTheirs = [...theirs.values()].filter((place) => !ours.has(key(place)));

  const sides = (/** @type {Place} */ place) => otherSide(nodeAt(service, place)).map((node) => ({ file: place.file, offset: node.getStart() }));
  const explanations = [
    [REASONS.otherName, () => []],
    [REASONS.assigned, sides],
    [REASONS.defined, (/** @type {Place} */ place) => [...sides(place), ...service.definitions(place.file, place.offset)]],
  ];
  const reasons = new Map();
  for (const [reason, bridge] of explanations) {
    const open = onlyOurs.filter((place) => !reasons.has(place));
    if (open.length === 0) break;
    const reached = widen(service, [...theirs.values()], [...ours.values()], bridge);
    open.filter((place) => reached.has(key(place))).forEach((place) => reasons.set(place, reason));
  }
  const whyOurs = (/** @type {Place} */ place) => reasons.get(place) ?? whyUnbound(service, nodeAt(service, place), place);
  return {
    shared: ours.size - onlyOurs.length,
    differences: [
      ...onlyOurs.map((place) => describe('regraft', place, whyOurs(place))),
      ...onlyTheirs.map((place) => describe('TypeScript', place, whyOnlyTheirs(nodeAt(service, place), [...ours.values()].map((it) => nodeAt(service, it))))),
    ],
  };
}

/**
 * Asks the service again at each of regraft's places, and keeps the answers that touch what is known.
 * @param {import('./service.mjs').Service} service
 * @param {Place[]} known
 * @param {Place[]} places
 * @param {(place: Place) => Place[]} bridge What else a place stands for.
 */
function widen(service, known, places, bridge) {
  const [all, covered, answers] = [new Set(known.map(key)), new Set(), []];
  for (const place of places) {
    answers.push([place, ...bridge(place)].map(key));
    if (covered.has(key(place)) && !['declaration', 'import', 'export'].includes(place.role)) continue;
    answers.push(service.references(place.file, place.offset).map(key));
    answers.at(-1).forEach((it) => covered.add(it));
  }
  for (let size = 0; size < all.size;) {
    size = all.size;
    answers.filter((answer) => answer.some((it) => all.has(it))).flat().forEach((it) => all.add(it));
  }
  return all;
}

/**
 * For the `a` of `x.b = a` or `{ b: a }`, the `b`; and the other way round.
 * @param {ts.Node} node
 */
function otherSide(node) {
  if (ts.isBindingElement(node.parent) && node.parent.propertyName) return [node.parent.propertyName, node.parent.name].filter(ts.isIdentifier);
  const nameOf = (/** @type {ts.Node} */ it) => (ts.isPropertyAccessExpression(it) || ts.isFunctionExpression(it) ? it.name : it);
  const whole = node.parent.name === node && nameOf(node.parent) === node ? node.parent.parent : node.parent;
  const isAssignment = ts.isBinaryExpression(whole) && whole.operatorToken.kind === ts.SyntaxKind.EqualsToken;
  const isRequired = ts.isVariableDeclaration(whole) && /^require\(/.test(whole.initializer?.getText() ?? '');
  const sides = (isAssignment && [whole.left, whole.right]) || (ts.isPropertyAssignment(whole) && [whole.name, whole.initializer]) || (isRequired && [whole.name, whole.initializer]) || [];
  return sides.map(nameOf).filter((it) => it && ts.isIdentifier(it));
}

const REASONS = {
  defined: 'TypeScript leaves it out, though its own go-to-definition leads from there to the symbol',
  assigned: 'TypeScript does not join the two names of `exports.b = a` or `{ a: b } = require()`',
  otherName: 'TypeScript lists it when asked at another import or export of the symbol',
  doc: 'TypeScript does not bind this name in JSDoc',
  untyped: 'TypeScript has lost the type of the object, which regraft follows',
  keyword: 'TypeScript also lists a keyword or a specifier',
  member: 'TypeScript also lists the uses of the property that a shorthand names',
};

/**
 * @param {import('./service.mjs').Service} service
 * @param {ts.Node} node
 * @param {{ role: string }} place
 */
function whyUnbound(service, node, { role }) {
  const symbol = service.service.getProgram().getTypeChecker().getSymbolAtLocation(node);
  if (role === 'doc' && !symbol) return REASONS.doc;
  if (ts.isPropertyAccessExpression(node.parent) && node.parent.name === node && !symbol) return REASONS.untyped;
  return undefined;
}

/**
 * @param {ts.Node} node
 * @param {ts.Node[]} ours
 */
function whyOnlyTheirs(node, ours) {
  if (!ts.isIdentifier(node) || ['default', 'module', 'exports'].includes(node.text)) return REASONS.keyword;
  const isShorthand = (/** @type {ts.Node} */ { parent }) => ts.isShorthandPropertyAssignment(parent) || (ts.isBindingElement(parent) && !parent.propertyName);
  const { parent } = node;
  const isMember = ts.isPropertyAccessExpression(parent) || ts.isBindingElement(parent) || ts.isClassElement(parent) || ts.isTypeElement(parent) ||
    ts.isObjectLiteralElement(parent) || ts.isParameterPropertyDeclaration(parent, parent.parent);
  return isMember && (parent.propertyName ?? parent.name) === node && ours.some(isShorthand) ? REASONS.member : undefined;
}
