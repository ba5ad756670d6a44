// A repository with uncommitted work, and what it must look like before and after each patch.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';

const OWN_WORK = { 'edited.txt': 'mine\n', 'staged.txt': 'mine\n', 'untracked.txt': 'mine\n' };
const OWN_STATUS = ' M edited.txt\nM  staged.txt\n?? untracked.txt\n';

export class Checkout {
  #folder = fs.mkdtempSync(path.join(os.tmpdir(), 'regraft-approvals-'));
  #round = 0;

  /** @param {number} files */
  constructor(files) {
    this.files = files;
    this.root = path.join(this.#folder, 'project');
    this.env = {
      PATH: process.env.PATH,
      HOME: this.#folder,
      GIT_CONFIG_NOSYSTEM: '1',
      REGRAFT_PATCH_DIR: path.join(this.#folder, 'patches'),
    };
    for (const [name, text] of Object.entries({ ...this.#tree(0), 'edited.txt': '', 'staged.txt': '' })) this.#write(name, text);
    this.git('init', '-q', '-b', 'main');
    this.git('config', 'user.name', 'Reviewer');
    this.git('config', 'user.email', 'reviewer@example.com');
    this.git('add', '-A');
    this.git('commit', '-qm', 'Start');
    for (const [name, text] of Object.entries(OWN_WORK)) this.#write(name, text);
    this.git('add', 'staged.txt');
    this.broker('list');
  }

  /** Each round edits two files of three, and replaces the third by one in a new folder. @param {number} round */
  #tree(round) {
    const name = (number) => `${number % 3 ? 'src' : `round${round}`}/${number % 40}/${number}.js`;
    return Object.fromEntries(Array.from({ length: this.files }, (_, number) => [name(number), `call(${number}, ${round});\n`]));
  }

  /** @param {string} name @param {string} text */
  #write(name, text) {
    fs.mkdirSync(path.dirname(path.join(this.root, name)), { recursive: true });
    fs.writeFileSync(path.join(this.root, name), text);
  }

  /** @param {string} program @param {string[]} words */
  #run(program, words) {
    return execFileSync(program, words, { cwd: this.root, env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** @param {string[]} words */
  git(...words) {
    return this.#run('git', words);
  }

  /** @param {string[]} words */
  broker(...words) {
    return this.#run('regraft', ['broker', ...words]);
  }

  /** Submits the next round's patch. @returns {string} Its id. */
  propose() {
    const [before, after] = [this.#tree(this.#round), this.#tree(++this.#round)];
    const part = (name) => {
      const [old, fresh] = [before[name], after[name]];
      const mode = (old ? '' : 'new file mode 100644\n') + (fresh ? '' : 'deleted file mode 100644\n');
      const sides = `--- ${old ? `a/${name}` : '/dev/null'}\n+++ ${fresh ? `b/${name}` : '/dev/null'}\n`;
      const hunk = `@@ -${old ? 1 : '0,0'} +${fresh ? 1 : '0,0'} @@\n${old ? `-${old}` : ''}${fresh ? `+${fresh}` : ''}`;
      return `diff --git a/${name} b/${name}\n${mode}${sides}${hunk}`;
    };
    const entry = path.join(this.env.REGRAFT_PATCH_DIR, 'inbox/round.diff');
    fs.writeFileSync(entry, Object.keys({ ...before, ...after }).map(part).join(''));
    fs.utimesSync(entry, 0, 0);
    return JSON.parse(this.broker('list', '--json')).patches[0].id;
  }

  /** @param {string} id @returns {string} */
  stateOf(id) {
    return JSON.parse(this.broker('list', '--json')).patches.find((patch) => patch.id === id)?.state ?? 'gone';
  }

  /** The processes of a merge hold this lock until they end. */
  awaitOrphans() {
    this.#run('flock', ['.git/regraft/lock', 'true']);
  }

  isMidway() {
    return fs.existsSync(path.join(this.root, '.git/index.lock'));
  }

  /** @param {string} after What happened last. @returns {'as before' | 'merged'} */
  requireWhole(after) {
    const commits = Number(this.git('rev-list', '--count', '--all'));
    assert.ok([this.#round, this.#round + 1].includes(commits), `${commits} commits after ${after}`);
    const expected = { ...this.#tree(commits - 1), ...OWN_WORK };
    const folders = new Set(Object.keys(expected).flatMap((name) => [path.dirname(name), path.dirname(path.dirname(name))]));
    const found = {};
    for (const top of fs.readdirSync(this.root).filter((name) => name !== '.git')) {
      const inside = folders.has(top) ? fs.readdirSync(path.join(this.root, top), { recursive: true }) : [];
      for (const name of [top, ...inside.map((it) => `${top}/${it}`)].filter((it) => !folders.has(it))) {
        const entry = path.join(this.root, name);
        found[name] = fs.statSync(entry).isDirectory() ? 'a folder' : fs.readFileSync(entry, 'utf8');
      }
    }
    assert.ok(isDeepStrictEqual(found, expected), `the files are not those of HEAD after ${after}`);
    assert.equal(this.git('--no-optional-locks', 'status', '--porcelain'), OWN_STATUS, `after ${after}`);
    const locks = ['index', 'HEAD', 'refs/heads/main'].filter((name) => fs.existsSync(path.join(this.root, `.git/${name}.lock`)));
    assert.deepEqual(locks, [], `after ${after}`);
    return commits === this.#round ? 'as before' : 'merged';
  }

  remove() {
    fs.rmSync(this.#folder, { recursive: true });
  }
}
