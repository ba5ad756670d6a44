// A scratch checkout that regraft's patches are applied to.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/** @typedef {Map<string, string>} Texts Every file's bytes, by relative path. */

export class Project {
  /** @param {string} root */
  constructor(root) {
    this.root = root;
    this.tracked = this.files();
    /** @type {Texts} */
    this.original = new Map(this.tracked.map((file) => [file, this.read(file)]));
  }

  /** Those that are there now, and not ignored. */
  files() {
    const listed = this.#git('ls-files', '-zco', '--exclude-standard').split('\0');
    return listed.filter((file) => file && fs.existsSync(path.join(this.root, file)));
  }

  /** @param {string} file */
  read(file) {
    return fs.readFileSync(path.join(this.root, file), 'utf8');
  }

  /**
   * @param {string[]} args
   * @returns {{ refusal?: string, result?: any }}
   */
  regraft(...args) {
    const { status, stdout, stderr } = this.#run('regraft', [...args, '--json']);
    if (status === 0) return { result: JSON.parse(stdout) };
    if (status === 1) return { refusal: stderr.split('\n')[0] };
    throw new Error(`regraft ${args.join(' ')} failed: ${stderr}`);
  }

  /** @param {string} diff */
  apply(diff) {
    const { status, stderr } = this.#run('git', ['apply', '--whitespace=nowarn'], diff);
    if (status !== 0) throw new Error(`git apply failed: ${stderr}`);
  }

  /** @returns {Map<string, string | undefined>} What differs from the original; `undefined` if it is gone. */
  changes() {
    const entries = this.#git('status', '--porcelain', '-z', '-uall').split('\0').filter(Boolean);
    return new Map(entries.map((entry) => [entry.slice(3), entry[1] === 'D' ? undefined : this.read(entry.slice(3))]));
  }

  restore() {
    this.#git('checkout', '-q', '.');
    this.#git('clean', '-fdq');
  }

  /** @param {string[]} args */
  #git(...args) {
    return this.#run('git', args).stdout;
  }

  /**
   * @param {string} program
   * @param {string[]} args
   * @param {string} [input]
   */
  #run(program, args, input) {
    const run = spawnSync(program, args, { cwd: this.root, input, encoding: 'utf8', maxBuffer: 1 << 28 });
    if (run.error) throw run.error;
    return run;
  }
}
