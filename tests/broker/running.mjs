// A running `regraft broker run`, and an agent's way into its inbox.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { mustRun } from '../judge/shell.mjs';

/** @typedef {{ dir: string, env: Record<string, string> }} Workspace */

/**
 * @param {import('node:test').TestContext} t
 * @param {Workspace} workspace
 * @param {string[]} [flags]
 * @returns {Promise<string>} The link to the review page.
 */
export async function startBroker(t, { dir, env }, flags = []) {
  const child = spawn('regraft', ['broker', 'run', '--repo', dir, '--listen', '127.0.0.1:0', ...flags], { env });
  const closed = once(child, 'close');
  t.after(async () => {
    child.kill();
    await closed;
  });
  let log = '';
  child.stderr.on('data', (chunk) => { log += chunk; });
  for await (const line of createInterface(child.stdout)) return line;
  await closed;
  throw new Error(`the broker did not start: ${log}`);
}

/**
 * Submits a patch that creates `files`, and waits for its verdict.
 * @param {Workspace} workspace
 * @param {Record<string, string>} files The one line of each.
 * @param {object} [header]
 * @returns {Promise<{ id: string, state: string }>}
 */
export function submit(workspace, files, header = {}) {
  const parts = Object.entries(files).map(
    ([name, line]) => `diff --git a/${name} b/${name}\nnew file mode 100644\n--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n+${line}\n`,
  );
  return submitDiff(workspace, parts.join(''), header);
}

/**
 * Submits what a shell `command` changes in tracked files, and waits for its verdict.
 * @param {Workspace} workspace
 * @param {string} command
 * @param {object} [header]
 */
export function submitEdit(workspace, command, header = {}) {
  mustRun(command, workspace.dir);
  const diff = execFileSync('git', ['diff'], { cwd: workspace.dir, encoding: 'utf8', maxBuffer: Infinity });
  mustRun('git checkout -q .', workspace.dir);
  return submitDiff(workspace, diff, header);
}

/**
 * @param {Workspace} workspace
 * @param {string} diff
 * @param {object} [header]
 * @returns {Promise<{ id: string, state: string }>}
 */
export function submitDiff(workspace, diff, header = {}) {
  const name = `${crypto.randomUUID()}.diff`;
  const inbox = path.join(workspace.env.REGRAFT_PATCH_DIR, 'inbox');
  fs.mkdirSync(inbox, { recursive: true });
  fs.writeFileSync(path.join(inbox, `.${name}`), `${JSON.stringify({ regraft_patch: 1, ...header })}\n${diff}`);
  fs.renameSync(path.join(inbox, `.${name}`), path.join(inbox, name));
  return until(() => verdictOf(workspace, name));
}

/**
 * @param {Workspace} workspace
 * @param {...string} args
 * @returns {string} What it prints.
 */
export const regraft = ({ dir, env }, ...args) =>
  execFileSync('regraft', args, { cwd: dir, env, encoding: 'utf8', maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'pipe'] });

/**
 * @param {Workspace} workspace
 * @param {...string} args Of a command that makes a patch.
 * @returns {string} The patch's id.
 */
export const emit = (workspace, ...args) => JSON.parse(regraft(workspace, ...args, '--emit', '--json')).patch_id;

/**
 * Commits what a shell `command` does.
 * @param {Workspace} workspace
 * @param {string} command
 */
export const commit = ({ dir }, command) => mustRun(`${command} && git add -A && git -c user.name=t -c user.email=t@t commit -qm change`, dir);

/**
 * @param {Workspace} workspace
 * @param {string} name
 */
export function verdictOf({ env }, name) {
  const file = path.join(env.REGRAFT_PATCH_DIR, 'verdicts', `${name}.json`);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : null;
}

/**
 * @template T
 * @param {() => T | Promise<T>} look
 * @returns {Promise<T>} The first result that is truthy.
 */
export async function until(look) {
  for (let attempt = 0; attempt < 2400; attempt++) {
    const found = await look();
    if (found) return found;
    await sleep(50);
  }
  throw new Error(`it never happened: ${look}`);
}
