// A server, and for Redis a `redis-server` and two workers, any of which can be killed.
// That Redis keeps nothing on disk, so a kill loses all that it had.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** @typedef {'SQLite' | 'Redis'} Queue */

/** @returns {Promise<number>} */
async function freePort() {
  const listener = net.createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  return port;
}

/** Starts again whenever it ends, as under a service manager. */
class Service {
  #isStopped = false;

  /** @param {string} role @param {string[]} command @param {import('node:child_process').SpawnOptions} options */
  constructor(role, [program, ...args], options) {
    this.role = role;
    this.ended = (async () => {
      while (!this.#isStopped) {
        this.child = spawn(program, args, { ...options, stdio: 'ignore' });
        await once(this.child, 'close');
        await sleep(100);
      }
    })();
  }

  /** @returns {number[]} */
  children() {
    const tasks = `/proc/${this.child.pid}/task`;
    try {
      const lists = fs.readdirSync(tasks).map((task) => fs.readFileSync(path.join(tasks, task, 'children'), 'utf8'));
      return lists.join(' ').split(' ').filter(Boolean).map(Number);
    } catch {
      return []; // It has just ended.
    }
  }

  stop() {
    this.#isStopped = true;
    this.child.kill();
    return this.ended;
  }
}

/**
 * @param {Queue} queue
 * @param {{ dir: string, env: Record<string, string> }} project
 * @param {string[]} flags The server's.
 */
export async function startCluster(queue, { dir, env }, flags) {
  const services = [];
  const start = (role, command) => services.push(new Service(role, command, { env, cwd: path.dirname(dir) }));
  const route = [];
  if (queue === 'Redis') {
    const port = await freePort();
    route.push('--redis', `redis://127.0.0.1:${port}`);
    // It keeps nothing on disk, which is the worst case for a restart.
    start('Redis', ['redis-server', '--bind', '127.0.0.1', '--port', String(port), '--save', '']);
    for (let count = 0; count < 2; count++) start('worker', ['regraft', 'worker', '--workspace', dir, ...route]);
    route.push('--no-worker');
  }
  const address = `127.0.0.1:${await freePort()}`;
  start('server', ['regraft', 'serve', '--workspace', dir, '--listen', address, '--no-auth', ...route, ...flags]);
  while (!(await fetch(`http://${address}/health`).then(({ ok }) => ok, () => false))) await sleep(50);

  return {
    url: `http://${address}/mcp`,
    /** @returns {{ role: string, pid: number }[]} */
    processes: () => services.filter(({ child }) => child.exitCode === null && child.signalCode === null).flatMap((service) => [
      { role: service.role, pid: service.child.pid },
      ...service.children().map((pid) => ({ role: 'engine', pid })),
    ]),
    stop: () => Promise.all(services.map((service) => service.stop())),
  };
}
