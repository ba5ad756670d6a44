#!/usr/bin/env node
// Scores a CommonJS-to-ESM migrator by running the migrated code. See README.md.
import { parseArgs } from 'node:util';
import { describeRow, describeTotals, total } from './rows.mjs';
import { listSubjects } from './prepare.mjs';
import { ASK_REGRAFT, MIGRATE_WITH_REGRAFT, judgeSubject } from './subjects.mjs';

const { values: options, positionals: [set] } = parseArgs({
  allowPositionals: true,
  options: {
    migrate: { type: 'string', default: MIGRATE_WITH_REGRAFT },
    asks: { type: 'string', default: ASK_REGRAFT },
    only: { type: 'string' },
    min: { type: 'string', default: '100' },
    'max-broken': { type: 'string', default: '0' },
    keep: { type: 'boolean', default: false },
  },
});
if (!set) {
  console.error('usage: judge.mjs CASES_DIR|PROJECTS_DIR|PACKAGES.json [--migrate SHELL] [--asks SHELL] [--only a,b] [--min PERCENT] [--max-broken N] [--keep]');
  process.exit(2);
}

const subjects = listSubjects(set).filter(({ name }) => !options.only || options.only.split(',').includes(name));
const rows = subjects.map((subject) => {
  const row = judgeSubject(subject, options);
  console.log(describeRow(row, row.why, options.keep && row.dir));
  return row;
});

const totals = total(rows);
console.log(describeTotals(totals));
const holds = rows.length > 0 && 100 * totals.migrated >= Number(options.min) * rows.length &&
  totals.broken <= Number(options['max-broken']) && totals.apiChanged === 0 && totals.commentsLost === 0 && totals.stranded === 0;
process.exit(holds ? 0 : 1);
