// What a build answers, and how two answers differ.
import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { cache } from '../judge/shell.mjs';
import { hash } from './subjects.mjs';

/** @typedef {{ status: number | string, stdout: string, stderr: string }} Answer */

const PATIENCE_MS = 600_000;

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'compare-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

export class Build {
  #binary;
  #kept;

  /** Runs a copy of `binary`, so that it can be built again meanwhile. */
  constructor(binary) {
    this.#binary = path.join(fs.mkdtempSync(path.join(scratch, 'build-')), 'regraft');
    fs.copyFileSync(binary, this.#binary);
  }

  /** @returns {Promise<Answer>} */
  ask({ dir }, request) {
    const options = { cwd: dir, maxBuffer: 1 << 30, timeout: PATIENCE_MS, env: { PATH: process.env.PATH, HOME: scratch } };
    return new Promise((resolve) => {
      execFile(this.#binary, [...request, '--json'], options, (error, stdout, stderr) => {
        resolve({ status: error ? (error.signal ?? error.code) : 0, stdout, stderr });
      });
    });
  }

  /** Like `ask`, but the same binary is asked the same thing only once. */
  async recall(checkout, request) {
    if (!checkout.key) return this.ask(checkout, request);
    this.#kept ??= path.join(cache, 'compare', 'answers', hash(fs.readFileSync(this.#binary)));
    const file = path.join(this.#kept, `${checkout.key}-${hash(JSON.stringify(request))}.json`);
    if (fs.existsSync(file)) return JSON.parse(fs.readFileSync(file, 'utf8'));
    const answer = await this.ask(checkout, request);
    const wasInterrupted = typeof answer.status !== 'number';
    if (!wasInterrupted) {
      fs.mkdirSync(this.#kept, { recursive: true });
      fs.writeFileSync(`${file}.${process.pid}`, JSON.stringify(answer));
      fs.renameSync(`${file}.${process.pid}`, file);
    }
    return answer;
  }
}

/** One line for each finding and each line of the patch. What only follows from the patch is left out. */
function readable({ status, stdout, stderr }) {
  const head = `exit ${status}\n${stderr}`;
  if (!stdout.startsWith('{')) return head + stdout;
  const { diff, ...fields } = JSON.parse(stdout);
  const lines = Object.entries(fields)
    .filter(([key]) => key !== 'patch_id' && key !== 'files')
    .flatMap(([key, value]) => [value].flat().map((item) => `${key}: ${JSON.stringify(item)}\n`));
  return head + lines.join('') + (diff ?? '').replace(/^index .*\n/gm, '');
}

function diffLines(before, after) {
  fs.writeFileSync(path.join(scratch, 'old'), before);
  fs.writeFileSync(path.join(scratch, 'new'), after);
  const { stdout } = spawnSync('diff', ['--text', '-U1', '-F', '^diff --git', 'old', 'new'], { cwd: scratch, encoding: 'utf8', maxBuffer: 1 << 30 });
  return stdout.split('\n').slice(2, -1);
}

/**
 * @param {Answer} before
 * @param {Answer} after
 * @returns {string[]} Empty only if they are the same, byte for byte.
 */
export function difference(before, after) {
  const [rawBefore, rawAfter] = [before, after].map((answer) => JSON.stringify(answer));
  if (rawBefore === rawAfter) return [];
  const lines = diffLines(readable(before), readable(after));
  return lines.length > 0 ? lines : diffLines(before.stdout, after.stdout);
}
