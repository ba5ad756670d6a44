#!/usr/bin/env node
// Kills the `regraft` on PATH, or its git, at random moments of approvals. Fails on any damage.
// The patches edit, add and delete files. After each kill, every file is compared with HEAD, and
// the index, git's locks and the number of commits are checked.
//
// usage: run.mjs [KILLS]
import { Checkout } from './checkout.mjs';
import { TARGETS, runAndKill } from './kill.mjs';

const KILLS = Number(process.argv[2] ?? 1000);
/** Files in a patch, and their share of the kills. */
const SIZES = [[3, 0.3], [30, 0.3], [300, 0.3], [3000, 0.1]];
/** Files move for so short a time that few random moments fall in it. These kills come on top. */
const AIMED = [300, 0.2];
const AIMED_WITHIN_MS = 25;

/** @param {number} files @param {number} kills @param {boolean} isAimed */
async function measure(files, kills, isAimed) {
  const checkout = new Checkout(files);
  const tally = { files, moment: isAimed ? 'as files move' : 'any', kills: 0, approvals: 0, 'as before': 0, merged: 0, 'settled by the next command': 0 };
  try {
    let id = checkout.propose();
    const start = performance.now();
    checkout.broker('approve', id, '--yes');
    let wholeMs = performance.now() - start;
    while (tally.kills < kills) {
      id = checkout.propose();
      // The command that takes a delivery up again is killed too, until one gets through.
      for (let state = 'pending'; state !== 'merged'; state = checkout.stateOf(id)) {
        if (state !== 'pending' && state !== 'approved') throw new Error(`${id} is lost: it is ${state}`);
        const words = state === 'pending' ? ['approve', id, '--yes'] : ['retry', id];
        if (tally.kills === kills) {
          checkout.broker(...words);
          continue;
        }
        const target = TARGETS[Math.floor(Math.random() * TARGETS.length)];
        const moment = { afterMs: Math.random() * (isAimed ? AIMED_WITHIN_MS : wholeMs), hasCome: () => !isAimed || checkout.isMidway() };
        const begun = performance.now();
        if (!(await runAndKill(checkout, words, target, moment))) {
          // It was over before its moment, so later moments go by how long it really takes.
          if (state === 'pending') wholeMs = performance.now() - begun;
          continue;
        }
        tally.kills += 1;
        checkout.awaitOrphans();
        // With no process left, nothing can act before the next command.
        if (target.leavesNoProcess && checkout.isMidway()) {
          checkout.broker('list');
          tally['settled by the next command'] += 1;
        }
        tally[checkout.requireWhole(target.name)] += 1;
      }
      if (checkout.requireWhole('the end') !== 'merged') throw new Error(`${id} is merged only by its verdict`);
      tally.approvals += 1;
    }
    checkout.git('fsck', '--strict', '--no-dangling');
    checkout.remove();
    return tally;
  } catch (error) {
    throw new Error(`in ${checkout.root}`, { cause: error });
  }
}

const rows = [];
for (const [files, share] of SIZES) rows.push(await measure(files, Math.round(KILLS * share), false));
rows.push(await measure(AIMED[0], Math.round(KILLS * AIMED[1]), true));
console.table(rows);
console.log('No checkout was damaged, no patch lost, and no commit made twice.');
