// Compares regraft's references with the language service's, and names the reason for each difference.
import ts from 'typescript';

/**
 * @param {import('./service.mjs').Service} service
 * @param {import('./targets.mjs').Target} target
 * @param {{ file: string, line: number, column: number, role: string, name: string }[]} references
 * @returns {{ shared: number, differences: { place: string, reason?: string }[] }}
 */
export function compareReferences(service, target, references) {
  const key = (/** @type {{ file: string, offset: number }} */ { file, offset }) => `${file}@${offset}`;
  const ours = new Map(references.map((it) => {
    const source = service.source(it.file);
    const lineStart = source.getPositionOfLineAndCharacter(it.line - 1, 0);
    const place = { ...it, offset: lineStart + [...source.text.slice(lineStart, lineStart + 2 * it.column)].slice(0, it.column - 1).join('').length };
    return [key(place), place];
  }));
  const theirs = new Map(service.references(target.file, target.offset).map((place) => [key(place), place]));
  const nodeAt = (/** @type {{ file: string, offset: number }} */ { file, offset }) => ts.getTouchingPropertyName(service.source(file), offset);
  const describe = (side, place, reason) => {
    const { line, character } = service.source(place.file).getLineAndCharacterOfPosition(place.offset);
    return { place: `only ${side} lists ${place.file}:${line + 1}:${character + 1}`, reason };
  };
  const onlyOurs = [...ours.values()].filter((place) => !theirs.has(key(place)));
  const onlyTheirs = [...theirs.values()].filter((place) => !ours.has(key(place)));

  // Asked at another name of the symbol, the service may list what it left out.
  const fromElsewhere = new Set();
  for (const place of onlyOurs.length > 0 ? ours.values() : []) {
    if (onlyOurs.every((it) => fromElsewhere.has(key(it)))) break;
    if (fromElsewhere.has(key(place)) && !['declaration', 'import', 'export'].includes(place.role)) continue;
    const found = service.references(place.file, place.offset).map(key);
    if (found.some((it) => theirs.has(it) || fromElsewhere.has(it))) found.forEach((it) => fromElsewhere.add(it));
  }
  return {
    shared: ours.size - onlyOurs.length,
    differences: [
      ...onlyOurs.map((place) => describe('regraft', place, fromElsewhere.has(key(place)) ? REASONS.otherName : whyOnlyOurs(service, nodeAt(place), place))),
      ...onlyTheirs.map((place) => describe('TypeScript', place, whyOnlyTheirs(nodeAt(place)))),
    ],
  };
}

export const REASONS = {
  otherName: 'TypeScript lists it when asked at another import or export of the symbol',
  doc: 'TypeScript does not bind this name in JSDoc',
  untyped: 'TypeScript has lost the type of the object, which regraft follows',
  keyword: 'TypeScript also lists a keyword or a specifier',
  member: 'TypeScript also lists the property that a shorthand or a parameter stands for',
};

/**
 * @param {import('./service.mjs').Service} service
 * @param {ts.Node} node
 * @param {{ role: string }} place
 */
function whyOnlyOurs(service, node, { role }) {
  const symbol = service.service.getProgram().getTypeChecker().getSymbolAtLocation(node);
  if (role === 'doc' && !symbol) return REASONS.doc;
  if (ts.isPropertyAccessExpression(node.parent) && node.parent.name === node && !symbol) return REASONS.untyped;
  return undefined;
}

/** @param {ts.Node} node */
function whyOnlyTheirs(node) {
  if (!ts.isIdentifier(node) || node.text === 'default') return REASONS.keyword;
  return undefined;
}
