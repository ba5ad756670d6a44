// Draws the hunks of one file.
import { element, inBatches } from './dom.js';
import { isCode, markChanges, paint, tokenize } from './highlight.js';

const ROWS_PER_BATCH = 200;
const KINDS = { '+': 'added', '-': 'removed', ' ': 'context', '@': 'hunk', '\\': 'hunk' };

/** @typedef {{ sign: string, text: string, old?: number, new?: number, partner?: Row }} Row */

/**
 * @param {string} path
 * @param {string} hunks
 */
export function drawHunks(path, hunks) {
  const asCode = isCode(path);
  const drawRow = (row) => {
    const kind = KINDS[row.sign];
    if (kind === 'hunk') return element('div.row.hunk', {}, element('code', {}, row.sign + row.text));
    const tokens = tokenize(row.text, asCode);
    if (row.partner) markChanges(tokens, tokenize(row.partner.text, asCode));
    const gutter = [row.old, row.new, row.sign].map((text) => element('span.gutter', { textContent: text ?? '' }));
    return element(`div.row.${kind}`, {}, gutter, element('code', {}, paint(tokens)));
  };
  return inBatches(parse(hunks), { size: ROWS_PER_BATCH }, (rows) => rows.map(drawRow)).node;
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
