#!/usr/bin/env node
// Times the review page of the `regraft` on PATH, from a fresh page load to the first painted
// diff, for 5,000 files beside one file.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { launch } from '../tests/broker/browser.mjs';
import { startBroker, submit } from '../tests/broker/running.mjs';
import { workspace } from '../tests/sdk/session.mjs';

const RUNS = 9;
const cleanUps = [];
const context = { after: (cleanUp) => cleanUps.unshift(cleanUp) };

/** @param {number} count Each file comes with a finding. */
function patchOf(count) {
  const names = Array.from({ length: count }, (_, n) => `src/part-${n % 50}/module-${n}.mjs`);
  const findings = names.map((file) => ({ level: 'review', code: 'sample', file, line: 1, reason: 'A reason of a usual length.' }));
  return [Object.fromEntries(names.map((name, n) => [name, `export const value${n} = String('${name}');`])), { findings }];
}

const source = fs.mkdtempSync(path.join(os.tmpdir(), 'regraft-bench-'));
context.after(() => fs.rmSync(source, { recursive: true }));
fs.writeFileSync(path.join(source, 'package.json'), '{}\n');
const project = workspace(source);
const link = await startBroker(context, project);
const browser = await launch();
context.after(() => browser.close());

const medians = [];
for (const count of [1, 5000]) {
  const { id } = await submit(project, ...patchOf(count));
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const page = await browser.newPage();
    await page.goto(link);
    await page.goto('about:blank');
    await page.goto(`${new URL(link).origin}/#${id}`);
    await page.locator('.row.added').first().waitFor({ state: 'attached' });
    times.push(await page.evaluate('new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))'));
    await page.close();
  }
  medians.push(times.sort((a, b) => a - b)[Math.floor(RUNS / 2)]);
  console.log(`${String(count).padStart(5)} files  ${medians.at(-1).toFixed(0)} ms`);
}
console.log(`ratio        ${(medians[1] / medians[0]).toFixed(2)}x`);
for (const cleanUp of cleanUps) await cleanUp();
