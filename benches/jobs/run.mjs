#!/usr/bin/env node
// Measures the jobs of the `regraft` on PATH, on both queues. Fails if an acknowledged job fails or is lost.
import { measureKills } from './kills.mjs';
import { measureListing } from './listing.mjs';

const cleanUps = [];
const context = { after: (cleanUp) => cleanUps.unshift(cleanUp) };

try {
  for (const queue of ['SQLite', 'Redis']) {
    const { kills, acknowledged, completed, failed, lost } = await measureKills(context, queue);
    console.log(`${queue}\n  killed: ${Object.entries(kills).map(([role, count]) => `${count} ${role}`).join(', ')}`);
    console.log(`  jobs: ${acknowledged} acknowledged, ${completed} with one patch, ${failed.length} failed, ${lost.length} lost`);
    for (const { marker, reply } of [...failed, ...lost]) console.log(`  ${marker}: ${reply}`);
    if (completed < acknowledged) process.exitCode = 1;

    for (const [state, { calls, ...times }] of Object.entries(await measureListing(context, queue))) {
      const shown = Object.entries(times).map(([name, time]) => `${name} ${time.toFixed(1)} ms`);
      console.log(`  tools/list, ${state}: ${shown.join(', ')} (${calls} calls)`);
    }
  }
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
