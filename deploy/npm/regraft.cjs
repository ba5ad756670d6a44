#!/usr/bin/env node
// Starts the binary that npm has installed for this platform.
'use strict';

const { spawn } = require('node:child_process');
const { optionalDependencies, version } = require('./package.json');

/**
 * @param {string} cause
 * @param {string} remedy
 * @returns {never}
 */
function fail(cause, remedy) {
  console.error(`error: ${cause}\nhelp: ${remedy}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  const name = `@regraft/${process.platform}-${process.arch}`;
  const fromSource = 'Build it with `cargo install --locked --path .` in a checkout of regraft.';
  if (!(name in optionalDependencies)) fail(`this package of regraft has no binary for ${process.platform} on ${process.arch}`, fromSource);
  try {
    return require.resolve(`${name}/regraft${process.platform === 'win32' ? '.exe' : ''}`);
  } catch {
    if (process.platform === 'linux' && !process.report.getReport().header.glibcVersionRuntime) {
      fail("regraft's binary needs glibc, which Alpine lacks", fromSource);
    }
    fail(`${name}, which has regraft's binary, is not installed`, `Install ${name}@${version} too, or install regraft again without --omit=optional.`);
  }
}

const binary = findBinary();
const args = process.argv.slice(2);

// From Node 22.15 on, no process need stand between the user and the binary.
if (process.execve && process.platform !== 'win32') process.execve(binary, [binary, ...args]);

// SIGKILL cannot be passed on, so on Linux the binary asks the kernel to end it with this process.
const child = spawn(binary, args, { stdio: 'inherit', env: { ...process.env, REGRAFT_LAUNCHER: String(process.pid) } });
child.on('error', (error) => fail(`cannot start ${binary}: ${error.message}`, 'Install regraft again.'));
for (const signal of ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM']) {
  // On Windows the console tells the binary itself, and `kill` would give it no time to stop.
  process.on(signal, () => process.platform === 'win32' || child.kill(signal));
}
child.on('exit', (code, signal) => {
  if (!signal) process.exit(code);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
