#!/usr/bin/env node
// Asks each question of testdata/logs about its outputs, buried in noise, and looks for the answer in the reply.
// The `regraft` on PATH stands beside `rg -i` for the query's words, cut to the same size.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { noise } from './noise.mjs';

const SETS = path.join(import.meta.dirname, '../../testdata/logs');
const BUDGET = 2048;
const NOISE_RECORDS = 20_000;
const LEAST_SHARE = 0.9;
const FILLERS = new Set('a an and are did do does for how in is it many not of on the to was what when where which who why with'.split(' '));

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'regraft-logs-'));
process.once('exit', () => fs.rmSync(scratch, { recursive: true }));

/** @param {string[]} outputs Paths. */
function bury(outputs) {
  const records = noise(NOISE_RECORDS, outputs.join().length - SETS.length * outputs.length);
  for (const [index, output] of outputs.entries()) {
    records.splice(Math.floor((NOISE_RECORDS * (index + 1)) / (outputs.length + 1)), 0, fs.readFileSync(output, 'utf8'));
  }
  fs.writeFileSync(path.join(scratch, 'ci.log'), records.join(''));
}

/** @param {string} query */
function askRegraft(query) {
  const { status, stdout, stderr } = spawnSync('regraft', ['logs', '--', query, 'ci.log'], { cwd: scratch });
  if (![0, 1].includes(status) || stdout.length > BUDGET) throw new Error(`${query}: ${stdout.length} bytes, ${stderr}`);
  return stdout.toString();
}

/** @param {string} query */
function askRipgrep(query) {
  const words = query.split(/[\s?]+/).filter((word) => word && !FILLERS.has(word.toLowerCase()));
  const patterns = /^\/.*\/$/.test(query) ? ['-e', query.slice(1, -1)] : ['-F', ...words.flatMap((word) => ['-e', word])];
  const { stdout, error } = spawnSync('rg', ['-i', ...patterns, 'ci.log'], { cwd: scratch, maxBuffer: 1 << 28 });
  if (error) throw error;
  return stripVTControlCharacters(stdout.subarray(0, BUDGET).toString());
}

for (const set of fs.readdirSync(SETS)) {
  const lines = fs.readFileSync(path.join(SETS, set, 'questions.tsv'), 'utf8').split('\n');
  const questions = lines.filter((line) => line && !line.startsWith('#')).map((line) => line.split('\t'));
  const answered = { regraft: 0, rg: 0 };
  for (const [names, query, answer] of questions) {
    bury(names.split(',').map((name) => path.join(SETS, set, `${name}.txt`)));
    const reply = askRegraft(query);
    if (reply.includes(answer)) answered.regraft++;
    else console.log(`missed: ${query} (${answer})${process.argv.includes('--verbose') ? `\n${reply}` : ''}`);
    if (askRipgrep(query).includes(answer)) answered.rg++;
  }
  console.log(`${set}: regraft answers ${answered.regraft} of ${questions.length}, and rg | head ${answered.rg}`);
  if (answered.regraft < LEAST_SHARE * questions.length) process.exitCode = 1;
}
