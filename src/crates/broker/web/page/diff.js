// Draws the hunks of one file.
import { element, inBatches, prose } from './dom.js';
import { isCode, markChanges, paint, tokenize } from './highlight.js';

const ROWS_PER_BATCH = 200;
const KINDS = { '+': 'added', '-': 'removed', ' ': 'context', '@': 'hunk', '\\': 'hunk' };

/** @typedef {{ sign: string, text: string, old?: number, new?: number, partner?: Row }} Row */

/**
 * @param {string} path
 * @param {string} hunks
 * @param {import('./api.js').Finding[]} findings Each stands under its line, which is one of the old text.
 * @returns {{ node: HTMLElement, reveal: (line: number) => Promise<HTMLElement> | null }}
 */
export function drawHunks(path, hunks, findings) {
  const byLine = Map.groupBy(findings, (finding) => finding.line);
  const asCode = isCode(path);
  const drawRow = (row) => {
    const kind = KINDS[row.sign];
    if (kind === 'hunk') return element('div.row.hunk', {}, element('code', {}, row.sign + row.text));
    const tokens = tokenize(row.text, asCode);
    if (row.partner) markChanges(tokens, tokenize(row.partner.text, asCode));
    const gutter = [row.old, row.new, row.sign].map((text) => element('span.gutter', { textContent: text ?? '' }));
    const notes = byLine.get(row.old)?.map((it) => element('p.note', {}, element('strong', {}, it.code), ' ', prose(it.reason)));
    return element(`div.row.${kind}`, {}, gutter, element('code', {}, paint(tokens)), notes);
  };
  const rows = parse(hunks);
  const { node, reveal } = inBatches(rows, { size: ROWS_PER_BATCH }, (batch) => batch.map(drawRow));
  const revealLine = (line) => {
    const index = rows.findIndex((row) => row.old === line);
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
 * @returns {Row[]} Each added line is the partner of the removed line that it seems to replace.
 */
function parse(hunks) {
  let [oldLine, newLine] = [0, 0];
  let removed = [];
  let paired = 0;
  return hunks.split('\n').slice(0, -1).map((line) => {
    const row = { sign: line[0], text: line.slice(1) };
    if (row.sign === '@') [oldLine, newLine] = line.match(/-(\d+)\S* \+(\d+)/).slice(1).map(Number);
    if (' -'.includes(row.sign)) row.old = oldLine++;
    if (' +'.includes(row.sign)) row.new = newLine++;

    if (' @'.includes(row.sign)) [removed, paired] = [[], 0];
    if (row.sign === '-') removed.push(row);
    if (row.sign === '+' && paired < removed.length) {
      row.partner = removed[paired++];
      row.partner.partner = row;
    }
    return row;
  });
}
