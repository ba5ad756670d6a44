// Runs the `regraft` on PATH.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { folderOf } from './project.mjs';

/** @typedef {import('./generate/program.mjs').Program} Program */
/** @typedef {{ diff: string, files: { old_path: string }[], findings: { file: string, code: string, reason: string }[] }} Migration */

/** A command ran and failed, which is a verdict on the migrator. One that cannot start is not. */
export class CommandFailed extends Error {}

/** @type {(command: string, args: string[], cwd: string, input?: string) => string} */
function mustRun(command, args, cwd, input) {
  // Inside a repository, `git apply` would skip the patch's paths without a word.
  const env = { ...process.env, GIT_CEILING_DIRECTORIES: path.dirname(cwd) };
  const { error, status, stdout, stderr } = spawnSync(command, args, { cwd, env, input, encoding: 'utf8', maxBuffer: 1 << 28, timeout: 60_000 });
  if (error?.code === 'ENOENT') throw new Error(`${command} is not on PATH`);
  if (status !== 0) throw new CommandFailed(`${command} failed: ${stderr.trim() || error?.message}`);
  return stdout;
}

/**
 * @param {Program[]} programs With the same flags, each in its own folder of `root`.
 * @param {string} root
 * @returns {Migration}
 */
export function propose(programs, root) {
  const only = programs.flatMap((program) => (program.only ? ['--only', `${folderOf(program)}/${program.only}`] : []));
  const { targetNode } = programs[0];
  return JSON.parse(mustRun('regraft', ['migrate', '--json', ...only, ...(targetNode ? ['--target-node', targetNode] : [])], root));
}

/** @type {(migration: Migration, root: string) => void} */
export function apply({ diff }, root) {
  if (diff) mustRun('git', ['apply', '--whitespace=nowarn'], root, diff);
}
