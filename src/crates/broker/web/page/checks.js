// What the broker has checked, and how the project's own checks went or are going.
import { call } from './api.js';
import { count, element, inBatches, prose } from './dom.js';
import { remembered } from './memory.js';

const LINES_PER_BATCH = 300;

/** @param {string} text */
function outputLines(text) {
  const lines = (text.trimEnd() || 'It printed nothing.').split('\n');
  return inBatches(lines, { size: LINES_PER_BATCH }, (batch) => batch.map((line) => element('div', {}, line || ' '))).node;
}

/** @param {string} ariaLabel */
const outputBox = (ariaLabel) => element('div.output', { tabIndex: 0, role: 'group', ariaLabel });

/**
 * @param {import('./api.js').Detail} patch
 * @param {ReturnType<typeof import('./memory.js').memoryOf>} memory
 */
export function drawChecks(patch, memory) {
  const { summary, checks, project_checks: reports } = patch;
  if (checks.length === 0 && reports.length === 0) return null;
  const isChecking = summary.state === 'checking';
  const notes = [
    reports.length === 0 && !isChecking && 'The project’s tests were not run',
    patch.supersedes.length > 0 && `Its delivery closes ${patch.supersedes.join(', ')}`,
  ];
  const entries = [checks.map((it) => element('li.passed', {}, it)), notes.filter(Boolean).map((it) => element('li.muted', {}, it))].flat();
  const outdated = summary.check_is_outdated && element('span.warn', {}, 'Outdated: these results are for an earlier commit');
  return element(
    'div.card',
    {},
    element('div.heading', {}, element('h2', {}, 'Checks'), outdated),
    entries.length > 0 && element('ul.checks', {}, entries),
    isChecking && element('div.group', {}, element('p.entry', { id: 'running' }, 'It waits for its turn.'), Object.assign(outputBox('Output so far'), { id: 'live', hidden: true })),
    reports.map((report, index) => remembered(drawReport(summary, report, index, memory), memory, `check:${index}`)),
  );
}

/**
 * @param {import('./api.js').Summary} summary
 * @param {import('./api.js').Check} report
 * @param {number} index
 * @param {ReturnType<typeof import('./memory.js').memoryOf>} memory
 */
function drawReport(summary, report, index, memory) {
  const isGood = report.after.status === 0 && report.worse === null;
  const drawRun = (label, { status, seconds, tests_passed: passed, output, is_abridged: isAbridged }, side) => {
    const ending = { 0: 'passed in', null: 'stopped after' }[status] ?? `failed with status ${status} in`;
    const tests = passed === null ? '' : `, ${count(passed, 'test')} passing`;
    const result = element(status === 0 ? 'span.good' : 'span.warn', {}, `${ending} ${seconds.toFixed(1)} s${tests}`);
    const box = outputBox(`Output of ${report.command}, ${label.toLowerCase()}`);
    box.append(outputLines(output));
    const showAll = async () => {
      const outputs = await call(`reviews/${summary.review}/outputs`).catch(() => []);
      if (!outputs[index]) return all.replaceChildren('The whole output is not at hand. Try again');
      box.replaceChildren(outputLines(outputs[index][side]));
      all.remove();
    };
    const all = element('button.link.entry', { onclick: showAll }, 'The whole output');
    const run = element('details.run', { open: side === 1 && !isGood }, element('summary', {}, element('span', {}, label), result), box, isAbridged && all);
    return remembered(run, memory, `check:${index}:${side}`);
  };
  const verdict = report.worse === null ? (isGood ? 'passed' : 'fails as it does without the patch') : `worse with the patch: it ${report.worse}`;
  const tone = summary.check_is_outdated ? 'muted' : isGood ? 'good' : 'warn';
  const tags = [report.is_flaky && 'Flaky', !report.is_confined && 'Run unconfined'].filter(Boolean).map((it) => element('span.warn', {}, it));
  const heading = element('summary', {}, element('code', {}, report.command), element(`span.${tone}`, {}, verdict), tags);
  return element('details.group', { open: !isGood }, heading, drawRun('Without the patch', report.before, 0), drawRun('With the patch', report.after, 1));
}

/**
 * Brings the running check up to date, if the page shows one.
 * @param {import('./api.js').Summary} summary
 */
export async function followRunningCheck({ review }) {
  const [status, box] = ['running', 'live'].map((id) => document.getElementById(id));
  const running = status && (await call(`reviews/${review}/running`));
  if (!running) return;
  status.replaceChildren(element('span', {}, 'Running ', prose(running.check)));
  const isAtEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 2;
  box.replaceChildren(...running.output.trimEnd().split('\n').map((line) => element('div', {}, line || ' ')));
  box.hidden = !running.output;
  if (isAtEnd) box.scrollTop = box.scrollHeight;
}
