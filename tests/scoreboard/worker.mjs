// Judges the subjects that it is sent. The judge blocks, so each one in flight needs a thread.
import { parentPort } from 'node:worker_threads';
import { ASK_REGRAFT, MIGRATE_WITH_REGRAFT, judgeSubject } from '../judge/subjects.mjs';

const options = { migrate: MIGRATE_WITH_REGRAFT, asks: ASK_REGRAFT, again: 'regraft migrate .' };
parentPort.on('message', (subject) => parentPort.postMessage(judgeSubject(subject, options)));
