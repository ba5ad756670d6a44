// Starts a broker command, and kills some of its processes after a while.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** @typedef {{ name: string, signal: string, pick: (broker: number) => number[], leavesNoProcess?: boolean }} Target */

/** @type {Target[]} */
export const TARGETS = [
  { name: 'Ctrl-C', signal: 'SIGINT', pick: (broker) => [broker] },
  { name: 'the broker', signal: 'SIGKILL', pick: (broker) => [broker] },
  { name: 'git', signal: 'SIGKILL', pick: (broker) => descendants(broker).filter((pid) => read(pid, 'comm') === 'git\n') },
  { name: "the broker's children", signal: 'SIGKILL', pick: descendants },
  { name: 'every process', signal: 'SIGKILL', pick: (broker) => [broker, ...descendants(broker)], leavesNoProcess: true },
];

/** Empty for a process that has ended. @param {number} pid @param {string} file */
function read(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** @param {number} pid @returns {number[]} */
function descendants(pid) {
  const children = read(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
  return children.flatMap((child) => [child, ...descendants(child)]);
}

/** @param {number} pid @param {string} signal */
function send(pid, signal) {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/**
 * @param {import('./checkout.mjs').Checkout} checkout @param {string[]} words @param {Target} target
 * @param {{ hasCome: () => boolean, afterMs: number }} moment The wait starts once it has come.
 * @returns {Promise<boolean>} Whether a process was there to be killed.
 */
export async function runAndKill(checkout, words, target, { hasCome, afterMs }) {
  const broker = spawn('regraft', ['broker', ...words], { cwd: checkout.root, env: checkout.env, stdio: 'ignore' });
  let isRunning = true;
  const ended = once(broker, 'exit').then(() => { isRunning = false; });
  while (isRunning && !hasCome()) await sleep(0);
  await Promise.race([ended, sleep(afterMs)]);
  let hasKilled = false;
  while (isRunning && !hasKilled) {
    hasKilled = target.pick(broker.pid).filter((pid) => send(pid, target.signal)).length > 0;
    await sleep(0);
  }
  await ended;
  return hasKilled;
}
