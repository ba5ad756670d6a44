// One patch, with what needs a person's judgement above its diffs.
import { decisionButtons } from './decisions.js';
import { drawSubmitted } from './diff.js';
import { badge, count, element, inBatches, lineCounts, localTime, prose } from './dom.js';
import { fileViews } from './files.js';

const ENTRIES_PER_BATCH = 50;
const LEVELS = new Map([['review', 'Judgement call'], ['left', 'Left as it was'], ['note', 'Note']]);

/**
 * @param {import('./api.js').Detail} detail
 * @param {{ failure?: string, onDecided: (failure?: string) => void }} context
 */
export function drawPatch(detail, { failure, onDecided }) {
  const prefix = ['', '.'].includes(detail.workspace) ? '' : `${detail.workspace}/`;
  const patch = { ...detail, findings: detail.findings.map((it) => ({ ...it, file: prefix + it.file })) };
  const { summary } = patch;
  const files = fileViews(patch);
  const indexes = new Map(patch.files.flatMap((file, index) => [[file.path, index], [file.old_path, index]]));
  const place = (path, line) => {
    const label = line ? `${path}:${line}` : path;
    const onclick = () => files.show(indexes.get(path), line);
    return indexes.has(path) ? element('button.link.path', { onclick }, label) : element('span.path', {}, label);
  };

  const facts = [
    badge(summary.state),
    element('code', { title: `Content hash: ${patch.content_hash}` }, summary.id),
    summary.files > 0 && lineCounts(summary),
    localTime(summary.received),
  ];
  const title = element('div.title', {}, element('h1', {}, summary.title), element('p.facts', {}, facts));
  const link = summary.url && element('a', { href: summary.url, target: '_blank', rel: 'noreferrer' }, 'Open it');
  const nodes = [
    element('header.top', {}, title, decisionButtons(patch, onDecided)),
    failure && !failure.includes(summary.reason) && element('p.banner.bad', { role: 'alert' }, prose(failure)),
    summary.state !== 'pending' && element(`p.banner.${summary.state}`, { role: 'status' }, prose(summary.reason), ' ', link),
    patch.narrowed_from && element('p.banner', {}, `This replaces ${patch.narrowed_from.id}. `, prose(patch.narrowed_from.reason)),
    warnings(patch, place),
    checks(patch),
    patch.project_checks.map(projectCheck),
    findings(patch, place),
    history(patch),
    patch.files.length > 0 && files.nodes,
    submitted(patch),
  ];
  return { node: element('article', {}, nodes), step: files.step };
}

/** @typedef {(path: string, line?: number) => HTMLElement} Place */

/**
 * @param {import('./api.js').Detail} patch
 * @param {Place} place
 */
function warnings(patch, place) {
  const draw = ({ file, text }) => element('p.entry', {}, file !== '.' && [place(file), ' '], prose(text));
  return (
    patch.warnings.length > 0 &&
    element(
      'section.card.warnings',
      {},
      element('header', {}, element('h2', {}, count(patch.warnings.length, 'warning'))),
      inBatches(patch.warnings, { size: ENTRIES_PER_BATCH }, (batch) => batch.map(draw)).node,
    )
  );
}

/** @param {import('./api.js').Detail} patch */
function checks(patch) {
  const closes = patch.supersedes.length > 0 && `Its delivery closes ${patch.supersedes.join(', ')}`;
  const notes = [patch.project_checks.length === 0 && patch.summary.state !== 'checking' && 'The project’s tests were not run', closes].filter(Boolean);
  const entries = [patch.checks.map((it) => element('li.passed', {}, it)), notes.map((it) => element('li.muted', {}, it))];
  const heading = element('header', {}, element('h2', {}, 'Checks'));
  return patch.checks.length > 0 && element('section.card', {}, heading, element('ul.checks', {}, entries));
}

/** @param {import('./api.js').Check} check */
function projectCheck(check) {
  const draw = (side, { status, seconds, tests_passed: passed, output }, open) => {
    const ending = { 0: 'passed in', null: 'stopped after' }[status] ?? `failed with status ${status} in`;
    const tests = passed === null ? '' : `, ${count(passed, 'test')} passing`;
    const result = element(status === 0 ? 'span.good' : 'span.warn', {}, `${ending} ${seconds.toFixed(1)} s${tests}`);
    const heading = element('summary', {}, element('span', {}, side), result);
    const lines = (output.trimEnd() || 'It printed nothing.').split('\n').map((line) => element('div', {}, line || ' '));
    return element('details.group', { open }, heading, element('div.output', {}, element('div', {}, lines)));
  };
  const title = element('h2', {}, 'The project’s check: ', element('code', {}, check.command));
  return element(
    'section.card',
    {},
    element('header', {}, title, check.is_flaky && element('span.warn', {}, 'Flaky'), !check.is_confined && element('span.warn', {}, 'Run unconfined')),
    draw('Without the patch', check.before, false),
    draw('With the patch', check.after, check.after.status !== 0 || check.worse !== null),
  );
}

/**
 * @param {import('./api.js').Detail} patch
 * @param {Place} place
 */
function findings(patch, place) {
  const draw = ({ file, line, reason }) => element('p.entry', {}, place(file, line), ' ', prose(reason));
  const groups = [...Map.groupBy(patch.findings, (it) => JSON.stringify([it.level, it.code, it.next_step])).values()];
  groups.sort((a, b) => Number(b[0].level === 'review') - Number(a[0].level === 'review'));
  const drawGroup = (group) => {
    const [{ level, code, next_step: nextStep }] = group;
    const label = element(level === 'review' ? 'span.warn' : 'span.muted', {}, LEVELS.get(level) ?? 'Note');
    const heading = element('summary', {}, label, element('code', {}, code), count(group.length, 'place'));
    const entries = inBatches(group, { size: ENTRIES_PER_BATCH }, (batch) => batch.map(draw)).node;
    const advice = element('p.entry.muted', {}, prose(nextStep));
    return element('details.group', { open: level === 'review' }, heading, element('div.scrolls', {}, entries), advice);
  };
  const totals = account(patch.report);
  if (groups.length === 0 && !totals) return null;
  const source = element('span.muted', {}, `As its sender reports them${patch.tool && ` (${patch.tool})`}`);
  return element(
    'section.card',
    {},
    element('header', {}, element('h2', {}, count(patch.findings.length, 'finding')), source),
    totals && element('p.entry', {}, totals),
    inBatches(groups, { size: ENTRIES_PER_BATCH }, (batch) => batch.map(drawGroup)).node,
  );
}

/** @param {any} report A migration's totals, if the header has any. */
function account(report) {
  const tally = (name) => {
    const parts = Object.entries(report?.[name] ?? {}).filter(([, number]) => Number.isInteger(number) && number > 0);
    const words = parts.slice(0, 6).map(([what, number]) => `${number} ${what.replaceAll('_', ' ')}`);
    return words.length > 0 && `${name[0].toUpperCase()}${name.slice(1)}: ${words.join(', ')}.`;
  };
  const node = typeof report?.node === 'string' && `Needs Node.js ${report.node}.`;
  return [...['files', 'requires', 'exports'].map(tally), node].filter(Boolean).join(' ');
}

/** @param {import('./api.js').Detail} patch */
function submitted({ submitted: text, summary, next_step: nextStep }) {
  const heading = element('header', {}, element('h2', {}, 'As it was submitted, unchecked'), element('span.path', {}, summary.source));
  const advice = element('p.entry.muted', {}, 'The agent is told: ', prose(nextStep));
  return text !== null && element('section.card', {}, heading, advice, drawSubmitted(text));
}

/** @param {import('./api.js').Detail} patch */
function history({ events }) {
  const draw = ({ time, event, actor, detail }) =>
    element('p.entry', {}, localTime(time), ' ', element('strong', {}, event.replace('_', ' ')), ` (${actor}) ${detail}`);
  return events.length > 1 && element('details.card.group', {}, element('summary', {}, element('h2', {}, 'History')), events.map(draw));
}
