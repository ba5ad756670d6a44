// Draws the hunks of one file, in one column or side by side.
import { element, inBatches, prose } from './dom.js';
import { isCode, markChanges, paint, tokenize } from './highlight.js';

const ROWS_PER_BATCH = 200;
const KINDS = { '+': 'added', '-': 'removed', ' ': 'context', '@': 'hunk', '\\': 'hunk' };

/**
 * @typedef {{ sign: string, text: string, mark?: string, old?: number, new?: number, partner?: Row }} Row
 * @typedef {{ side: 'old' | 'new', line: number }} Line
 * @typedef {Line & { code: string, reason: string }} Note
 */

/**
 * @param {string} path
 * @param {{ hunks: string, marks?: string }} diff
 * @param {{ notes?: Note[], wanted?: string, isSideBySide?: boolean }} options Each note stands under its line.
 *   With `wanted`, changed lines with another mark are only there as context.
 * @returns {{ node: HTMLElement, reveal: (line: Line) => Promise<HTMLElement> | null }}
 */
export function drawHunks(path, diff, { notes = [], wanted, isSideBySide = false } = {}) {
  const byLine = Map.groupBy(notes, ({ side, line }) => side + line);
  const asCode = isCode(path);
  const drawNotes = (row, sides) =>
    sides.flatMap((side) => byLine.get(side + row[side]) ?? []).map((it) => element('p.note', {}, element('strong', {}, it.code), ' ', prose(it.reason)));
  const drawRow = (row, sides) => {
    if (!row) return element('div.row.absent', {});
    const kind = KINDS[row.sign];
    if (kind === 'hunk') return element('div.row.hunk', {}, element('code', {}, row.sign + row.text));
    const isAside = Boolean(wanted && row.mark && row.mark !== wanted);
    const tokens = tokenize(row.text, asCode);
    if (row.partner && !isAside) markChanges(tokens, tokenize(row.partner.text, asCode));
    const gutter = [...sides.map((side) => row[side]), row.sign].map((text) => element('span.gutter', { textContent: text || '' }));
    return element(`div.row.${isAside ? 'aside' : kind}`, {}, gutter, element('code', {}, paint(tokens)), drawNotes(row, sides));
  };
  const drawLine = ([left, right]) =>
    !isSideBySide || KINDS[left?.sign] === 'hunk'
      ? drawRow(left, ['old', 'new'])
      : element('div.sides', {}, drawRow(left, ['old']), drawRow(right, ['new']));

  const rows = parse(diff.hunks, diff.marks ?? '');
  const lines = isSideBySide ? sideBySide(rows) : rows.map((row) => [row]);
  const { node, reveal } = inBatches(lines, { size: ROWS_PER_BATCH }, (batch) => batch.map(drawLine));
  const revealLine = ({ side, line }) => {
    const index = lines.findIndex((pair) => pair.some((row) => row?.[side] === line));
    return index < 0 ? null : reveal(index);
  };
  return { node, reveal: revealLine };
}

/** @param {string} text What was submitted, which need not be a diff at all. */
export function drawSubmitted(text) {
  const drawLine = (line) => element(`div.row.raw.${KINDS[line[0]] ?? 'context'}`, {}, element('code', {}, line));
  return inBatches(text.split('\n'), { size: ROWS_PER_BATCH }, (lines) => lines.map(drawLine)).node;
}

/**
 * @param {string} hunks
 * @param {string} marks One for each added and removed line.
 * @returns {Row[]} Each added line is the partner of the removed line that it seems to replace.
 */
function parse(hunks, marks) {
  // Without a hunk's heading, lines have no numbers.
  let [oldLine, newLine] = [NaN, NaN];
  let removed = [];
  let [paired, changed] = [0, 0];
  return hunks.split('\n').slice(0, -1).map((line) => {
    const row = { sign: line[0], text: line.slice(1) };
    if (row.sign === '@') [oldLine, newLine] = line.match(/-(\d+)\S* \+(\d+)/).slice(1).map(Number);
    if (' -'.includes(row.sign)) row.old = oldLine++;
    if (' +'.includes(row.sign)) row.new = newLine++;
    if ('+-'.includes(row.sign)) row.mark = marks[changed++];

    if (' @'.includes(row.sign)) [removed, paired] = [[], 0];
    if (row.sign === '-') removed.push(row);
    if (row.sign === '+' && paired < removed.length) {
      row.partner = removed[paired++];
      row.partner.partner = row;
    }
    return row;
  });
}

/**
 * @param {Row[]} rows
 * @returns {[Row?, Row?][]}
 */
function sideBySide(rows) {
  const pairOf = (row) => {
    if (row.sign === '+') return row.partner ? [] : [[undefined, row]];
    return [[row, row.sign === '-' ? row.partner : row]];
  };
  return rows.flatMap(pairOf);
}
