// Times `tools/list` on an idle server, and on one that is migrating ten copies of webpack.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TOOL, connectOverHttp, workspace } from '../../tests/sdk/session.mjs';
import { downloadWebpack } from '../../tests/search/downloads.mjs';
import { startCluster } from './cluster.mjs';

const COPIES = 10;
const CALLS = 1000;
const PAUSE_MS = 5;

function largeProject() {
  const source = fs.mkdtempSync(path.join(os.tmpdir(), 'regraft-bench-'));
  for (let copy = 0; copy < COPIES; copy++) fs.cpSync(downloadWebpack(), path.join(source, `webpack-${copy}`), { recursive: true });
  const project = workspace(source);
  fs.rmSync(source, { recursive: true });
  return project;
}

/** @param {number[]} times @param {() => boolean} goesOn */
async function sample(client, times, goesOn) {
  while (goesOn()) {
    const start = performance.now();
    await client.listTools();
    times.push(performance.now() - start);
    await sleep(PAUSE_MS);
  }
}

/** @param {number[]} times */
function spread(times) {
  times.sort((a, b) => a - b);
  return { calls: times.length, median: times[times.length >> 1], p99: times[Math.floor(times.length * 0.99)], worst: times.at(-1) };
}

/** @param {import('./cluster.mjs').Queue} queue */
export async function measureListing(context, queue) {
  const project = largeProject();
  const [idle, busy] = [[], []];
  while (busy.length < CALLS) {
    // A new server each time, so that no cache lightens the migration.
    const cluster = await startCluster(queue, project, ['--reply-within', '55']);
    context.after(cluster.stop);
    const client = await connectOverHttp(context, cluster);
    await sample(client, idle, () => idle.length < CALLS);
    let reply;
    await Promise.all([
      client.callTool({ name: TOOL, arguments: {} }).then(({ content }) => { reply = content[0].text; }),
      sample(client, busy, () => !reply),
    ]);
    assert.match(reply, /^Made patch-/);
    await cluster.stop();
  }
  return { idle: spread(idle), migrating: spread(busy) };
}
