// Sends the same requests to two builds of regraft, and prints where they answer differently. See README.md.
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { Build, difference } from './answers.mjs';
import { KINDS, requestsFor } from './requests.mjs';
import { subjectsOf } from './subjects.mjs';

const USAGE = `usage: tests/compare OLD_BINARY NEW_BINARY [SUBJECTS...] [--kind KIND,...] [--only REGEX] [--sample N] [--lines N]
  SUBJECTS  A case, a project, a fixture or a folder of those, a JSON list of packages, or any repository
            [default: testdata/cases testdata/esm testdata/packages.json]
  --kind    Only these requests: ${KINDS.join(', ')}
  --only    Only the subjects whose name matches
  --sample  Only every Nth subject
  --lines   Show this much of each difference [default: 30]`;

const TESTDATA = path.join(import.meta.dirname, '../../testdata');
const DEFAULT_SETS = ['cases', 'esm', 'packages.json'].map((name) => path.join(TESTDATA, name));

const { values: options, positionals: [oldBinary, newBinary, ...sets] } = parseArgs({
  allowPositionals: true,
  options: {
    kind: { type: 'string', default: KINDS.join() },
    only: { type: 'string', default: '' },
    sample: { type: 'string', default: '1' },
    lines: { type: 'string', default: '30' },
    help: { type: 'boolean', short: 'h', default: false },
  },
});
const kinds = options.kind.split(',');
if (options.help || !newBinary || !kinds.every((kind) => KINDS.includes(kind))) {
  console.error(USAGE);
  process.exit(options.help ? 0 : 2);
}

const subjects = (sets.length > 0 ? sets : DEFAULT_SETS)
  .flatMap((set) => subjectsOf(path.resolve(set)))
  .filter(({ name }) => new RegExp(options.only).test(name))
  .filter((_, index) => index % Number(options.sample) === 0);
const [oldBuild, newBuild] = [new Build(oldBinary), new Build(newBinary)];
const seen = new Set();
const totals = { requests: 0, succeeded: 0, different: 0 };

/** @param {import('./subjects.mjs').Subject} subject */
async function compare({ name, prepare }) {
  const checkout = prepare();
  // Two sets may hold the same subject.
  if (seen.has(checkout.dir)) return;
  seen.add(checkout.dir);
  for (const request of requestsFor(checkout, kinds)) {
    const before = await oldBuild.recall(checkout, request);
    const after = await newBuild.ask(checkout, request);
    totals.requests += 1;
    if (before.status === 0) totals.succeeded += 1;
    const lines = difference(before, after);
    if (lines.length === 0) continue;
    totals.different += 1;
    const shown = lines.slice(0, Number(options.lines));
    if (shown.length < lines.length) shown.push(`(${lines.length - shown.length} more lines)`);
    console.log([`=== ${name}: regraft ${request.join(' ')}`, `    in ${checkout.dir}`, ...shown, ''].join('\n'));
  }
}

const queue = subjects.values();
await Promise.all(Array.from({ length: os.availableParallelism() }, async () => {
  for (const subject of queue) await compare(subject);
}));
console.log(`${totals.different} of ${totals.requests} answers differ, on ${seen.size} subjects. The old build carried out ${totals.succeeded} of the requests.`);
process.exitCode = totals.requests > 0 && totals.different === 0 ? 0 : 1;
