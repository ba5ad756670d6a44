#!/usr/bin/env node
// Generates CommonJS programs, migrates them with the `regraft` on PATH, and runs both. See README.md.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { check } from './check.mjs';
import { filesOf, generate } from './generate/program.mjs';
import { shrink } from './shrink.mjs';

/** @typedef {import('./check.mjs').Result} Result */
/** @typedef {import('./generate/program.mjs').Program} Program */

const BATCH_SIZE = 50;
const MIN_PERCENT_CONVERTED = 60;
const MAX_PERCENT_DISCARDED = 25;
/** The shares of fewer programs than this are down to chance. */
const MIN_SAMPLE = 30;

function readOptions() {
  try {
    const { values: { seed, count, keep } } = parseArgs({
      options: { seed: { type: 'string', default: '1' }, count: { type: 'string', default: '100' }, keep: { type: 'boolean', default: false } },
    });
    if (/^\d+$/.test(seed) && /^[1-9]\d*$/.test(count)) return { seed: Number(seed), count: Number(count), keep };
  } catch {}
  console.error('usage: property.mjs [--seed N] [--count N] [--keep]');
  process.exit(2);
}

/** @param {Program} program */
const flagsOf = ({ only, targetNode }) => `${only ? ` --only ${only}` : ''}${targetNode ? ` --target-node ${targetNode}` : ''}`;

/** @param {Program[]} programs */
function* batches(programs) {
  for (const flags of new Set(programs.map(flagsOf))) {
    const alike = programs.filter((program) => flagsOf(program) === flags);
    while (alike.length > 0) yield alike.splice(0, BATCH_SIZE);
  }
}

/** @type {(result: Result, scratch: string, keep: boolean) => void} */
function reportFailure(result, scratch, keep) {
  const { seed } = result.program;
  console.log(`\nseed ${seed} ${result.failure.kind}\nreproduce: node tests/property/property.mjs --seed ${seed} --count 1 --keep`);
  let smallest = result;
  shrink(result.program, (candidate) => {
    const [outcome] = check([candidate], scratch);
    if (outcome?.failure?.kind !== result.failure.kind) return false;
    smallest = outcome;
    return true;
  });
  console.log(`shrunk, after \`regraft migrate${flagsOf(smallest.program)}\`: ${smallest.failure.detail}`);
  if (keep) console.log(`migrated copies: ${result.dir} (whole), ${smallest.dir} (shrunk)`);
  for (const [file, text] of filesOf(smallest.program)) console.log(`--- ${file}\n${text.trimEnd()}`);
}

/** @param {string} message */
function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

const { seed, count, keep } = readOptions();
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'regraft-property-'));
if (keep) console.log(`keeping ${scratch}`);
else process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

const programs = Array.from({ length: count }, (_, index) => generate(seed + index));
const results = [...batches(programs)].flatMap((batch) => check(batch, scratch));
const failures = results.filter(({ failure }) => failure);
for (const result of failures) reportFailure(result, scratch, keep);

const sum = (key) => results.reduce((total, result) => total + result[key], 0);
const converted = Math.round((100 * sum('converted')) / (sum('selected') || 1));
const discarded = Math.round((100 * (count - results.length)) / count);
if (failures.length > 0) fail(`\nfailing seeds: ${failures.map(({ program }) => program.seed).join(', ')}`);
console.log(`discarded ${count - results.length} of ${count} programs (${discarded}%)`);
console.log(`converted ${sum('converted')} of ${sum('selected')} files (${converted}%)`);
if (count >= MIN_SAMPLE && converted < MIN_PERCENT_CONVERTED) fail(`At least ${MIN_PERCENT_CONVERTED}% of the files must be converted.`);
if (count >= MIN_SAMPLE && discarded > MAX_PERCENT_DISCARDED) fail(`At most ${MAX_PERCENT_DISCARDED}% of the programs may be discarded.`);
console.log(`property: ${results.length - failures.length} passed, ${failures.length} failed`);
