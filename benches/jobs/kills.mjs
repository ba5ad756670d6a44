// Clients submit rewrites of webpack while processes are killed, and each acknowledged job is accounted for.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectOverHttp, workspace } from '../../tests/sdk/session.mjs';
import { downloadWebpack } from '../../tests/search/downloads.mjs';
import { startCluster } from './cluster.mjs';

const CLIENTS = 50;
const KILLS = 20;
const MOST_MS_BETWEEN_KILLS = 3000;
/** A job that is open for longer than this counts as lost. */
const PATIENCE_MS = 180_000;

/** @template T @param {T[]} items @returns {T} */
const pick = (items) => items[Math.floor(Math.random() * items.length)];

/** Sends the call again for as long as the server is away. */
async function call(client, name, args) {
  for (;;) {
    const reply = await client.callTool({ name, arguments: args }).catch(() => sleep(100));
    if (reply) return reply.content[0].text;
  }
}

/** `marker` is the name that this job alone writes. */
async function runJob(client, marker) {
  let reply = await call(client, 'ast_rewrite', { pattern: 'new SortableSet($$$A)', replacement: `${marker}($$$A)` });
  const [id] = reply.match(/job-[0-9a-f]{12}/) ?? [];
  const deadline = Date.now() + PATIENCE_MS;
  while (reply.startsWith('Not done yet') && Date.now() < deadline) reply = await call(client, 'job_status', { id });
  return { marker, reply };
}

/** @returns {Promise<Record<string, number>>} How many of each role. */
async function killAtRandom(cluster) {
  const kills = {};
  for (let done = 0; done < KILLS;) {
    await sleep(Math.random() * MOST_MS_BETWEEN_KILLS);
    const running = cluster.processes();
    const role = pick([...new Set(running.map((it) => it.role))]);
    if (!role) continue;
    try {
      process.kill(pick(running.filter((it) => it.role === role)).pid, 'SIGKILL');
    } catch {
      continue; // It has just ended by itself.
    }
    kills[role] = (kills[role] ?? 0) + 1;
    done += 1;
  }
  return kills;
}

/** @param {string} inbox @returns {{ id: string, text: string }[]} */
function readInbox(inbox) {
  const names = fs.readdirSync(inbox).filter((name) => /^patch-.*\.patch$/.test(name));
  return names.map((name) => ({ id: path.basename(name, '.patch'), text: fs.readFileSync(path.join(inbox, name), 'utf8') }));
}

/** @param {import('./cluster.mjs').Queue} queue */
export async function measureKills(context, queue) {
  const project = workspace(downloadWebpack());
  const cluster = await startCluster(queue, project, ['--reply-within', '0', '--max-pending', '65535']);
  context.after(cluster.stop);
  const clients = await Promise.all(Array.from({ length: CLIENTS }, () => connectOverHttp(context, cluster)));

  const jobs = [];
  let kills;
  await Promise.all([
    killAtRandom(cluster).then((counts) => { kills = counts; }),
    ...clients.map(async (client, number) => {
      for (let round = 0; !kills; round++) jobs.push(await runJob(client, `client${number}round${round}`));
    }),
  ]);
  await cluster.stop();

  const patches = readInbox(path.join(project.env.REGRAFT_PATCH_DIR, 'inbox'));
  const hasItsOnePatch = ({ marker, reply }) => {
    const own = patches.filter(({ text }) => text.includes(`${marker}(`));
    return own.length === 1 && reply.includes(`Made ${own[0].id}`);
  };
  const rest = jobs.filter((job) => !hasItsOnePatch(job));
  const lost = rest.filter(({ reply }) => reply.startsWith('Not done yet') || reply.startsWith('Made '));
  const failed = rest.filter((job) => !lost.includes(job));
  return { kills, acknowledged: jobs.length, completed: jobs.length - rest.length, failed, lost };
}
