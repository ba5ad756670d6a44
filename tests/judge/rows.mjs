// What the judge found for each subject, as text and as totals.

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {'migrated' | 'partial' | 'broken'} verdict
 * @property {number} files
 * @property {number} esm
 * @property {number} requires
 * @property {number} requiresLeft
 * @property {number} commentsLost
 * @property {number} lines
 * @property {number} collateral
 * @property {number} stranded
 * @property {boolean} unsettled A second migration failed, or proposed more.
 * @property {boolean} [apiKept]
 * @property {string} [why]
 */

/**
 * @param {Row} row
 * @param {...(string | false | undefined)} remarks
 */
export function describeRow(row, ...remarks) {
  const facts = [
    `esm ${row.esm}/${row.files}`,
    `requires left ${row.requiresLeft}/${row.requires}`,
    row.commentsLost && `comments lost ${row.commentsLost}`,
    row.collateral && `collateral lines ${row.collateral}`,
    row.stranded && `stranded files ${row.stranded}`,
    row.apiKept === false && 'API changed',
    row.unsettled && 'a second run fails or proposes more',
    ...remarks,
  ];
  return `${row.verdict.padEnd(8)} ${row.name.padEnd(40)} ${facts.filter(Boolean).join(' | ')}`;
}

/** @param {Row[]} rows */
export function total(rows) {
  const count = (verdict) => rows.filter((row) => row.verdict === verdict).length;
  const sum = (key) => rows.reduce((result, row) => result + row[key], 0);
  return {
    subjects: rows.length,
    migrated: count('migrated'),
    partial: count('partial'),
    broken: count('broken'),
    apiChanged: rows.filter((row) => row.apiKept === false).length,
    commentsLost: sum('commentsLost'),
    collateral: sum('collateral'),
    lines: sum('lines'),
    stranded: sum('stranded'),
  };
}

/** @param {ReturnType<typeof total>} totals */
export const describeTotals = (totals) =>
  `migrated ${totals.migrated}/${totals.subjects}, partial ${totals.partial}, broken ${totals.broken}; ` +
  `API changed ${totals.apiChanged}; comments lost ${totals.commentsLost}; ` +
  `collateral lines ${totals.collateral}/${totals.lines}; stranded files ${totals.stranded}`;
