// One patch. Its head changes with its state, and is drawn again. Its body stays as it is.
import { drawChanges } from './changes.js';
import { drawChecks } from './checks.js';
import { decisionButtons } from './decisions.js';
import { drawSubmitted } from './diff.js';
import { badge, count, element, inBatches, lineCounts, localTime, prose } from './dom.js';
import { drawFindings, placedFindings } from './findings.js';
import { memoryOf, remembered } from './memory.js';
import { currentPlace } from './place.js';
import { drawTree } from './tree.js';

const ENTRIES_PER_BATCH = 50;

/** Headings of files stick below the patch's own, whose height depends on its title. */
const topHeight = new ResizeObserver(([{ target }]) => {
  if (target.isConnected) document.documentElement.style.setProperty('--top', `${target.offsetHeight}px`);
});

/**
 * @param {import('./api.js').Detail} first
 * @param {(id: string, failure?: string) => void} onDecided
 */
export function drawPatch(first, onDecided) {
  const memory = memoryOf(first.summary.id);
  const placed = placedFindings(first);
  const context = { patch: first, memory, notes: Map.groupBy(placed, (it) => it.position), onViewed: () => tree.redraw() };
  const changes = drawChanges(context);
  const tree = drawTree(context, changes.show);
  const findings = drawFindings(context, placed, changes.show);
  const head = element('div.head', {});
  const files = first.files.length > 0 && element('div.columns', {}, tree.node, changes.node);
  const node = element('article', {}, head, findings.node, files, submitted(first));

  /**
   * @param {import('./api.js').Detail} patch Of the same review.
   * @param {string} [failure] Why its last decision did not go through.
   */
  function update(patch, failure) {
    const top = heading(patch, onDecided);
    const parts = [top, banners(patch, failure), warnings(patch, changes.show), changes.overview, drawChecks(patch, memory), history(patch, memory)];
    head.replaceChildren(...parts.flat().filter(Boolean));
    topHeight.disconnect();
    topHeight.observe(top);
  }

  let isRestored = false;
  return {
    review: first.summary.review,
    node,
    update,
    stepThroughFiles: changes.step,
    stepThroughFindings: findings.step,
    toggleViewed: changes.toggleViewed,
    async restorePlace() {
      await changes.restore(memory.place ?? { offset: 0 });
      isRestored = true;
    },
    savePlace() {
      if (!isRestored || !node.isConnected) return;
      memory.place = currentPlace();
      memory.save();
    },
  };
}

/**
 * @param {import('./api.js').Detail} patch
 * @param {(id: string, failure?: string) => void} onDecided
 */
function heading(patch, onDecided) {
  const { summary } = patch;
  const facts = [
    badge(summary.state),
    element('code', { title: `Content hash: ${patch.content_hash}` }, summary.id),
    summary.files > 0 && lineCounts(summary),
    localTime(summary.received),
  ];
  const title = element('div.title', {}, element('h1', { title: summary.title }, summary.title), element('p.facts', {}, facts));
  return element('header.top', {}, title, decisionButtons(patch, onDecided));
}

/**
 * @param {import('./api.js').Detail} patch
 * @param {string} [failure]
 */
function banners({ summary, cautions, narrowed_from: replaced }, failure) {
  const open = (href, text, more) => element('a', { href, ...more }, text);
  const successor = summary.narrowed_to ?? summary.replaced_by;
  const toSuccessor = () => [' ', open(`#${successor}`, `Open ${successor}`)];
  const links = [summary.url && [' ', open(summary.url, 'Open it', { target: '_blank', rel: 'noreferrer' })], summary.narrowed_to && toSuccessor()];
  // A person's own words are shown as they were typed.
  const reason = summary.state === 'rejected' ? inLines(summary.reason) : prose(summary.reason);
  return [
    failure && element('p.banner.bad', { role: 'alert' }, inLines(failure, prose)),
    summary.state !== 'pending' && element(`p.banner.${summary.state}`, { role: 'status' }, reason, links),
    ...cautions.map((it) => element('p.banner.pending.caution', {}, inLines(it, prose), successor && it.includes(successor) && toSuccessor())),
    replaced && element('p.banner', {}, 'This replaces ', open(`#${replaced.id}`, replaced.id), '. ', prose(replaced.reason)),
  ];
}

/**
 * @param {string} text
 * @param {(line: string) => import('./dom.js').Child} [draw]
 */
const inLines = (text, draw = (line) => line) => text.split('\n').map((line, index) => [index > 0 && element('br', {}), draw(line)]);

/**
 * @param {import('./api.js').Detail} patch
 * @param {(position: number) => void} show
 */
function warnings(patch, show) {
  if (patch.warnings.length === 0) return null;
  const positions = new Map(patch.files.flatMap((file, position) => [[file.old_path, position], [file.path, position]]));
  const place = (path) => (positions.has(path) ? element('button.link.path', { onclick: () => show(positions.get(path)) }, path) : element('span.path', {}, path));
  const draw = ({ file, text }) => element('p.entry', {}, file !== '.' && [place(file), ' '], prose(text));
  const entries = inBatches(patch.warnings, { size: ENTRIES_PER_BATCH }, (batch) => batch.map(draw)).node;
  return element('div.card.warnings', {}, element('div.heading', {}, element('h2', {}, count(patch.warnings.length, 'warning'))), entries);
}

/** @param {import('./api.js').Detail} patch */
function submitted({ submitted: text, summary, next_step: nextStep }) {
  if (text === null) return null;
  const heading = element('div.heading', {}, element('h2', {}, 'As it was submitted, unchecked'), element('span.path', {}, summary.source));
  const advice = element('p.entry.muted', {}, 'The agent is told: ', prose(nextStep));
  return element('div.card', {}, heading, advice, drawSubmitted(text));
}

/**
 * @param {import('./api.js').Detail} patch
 * @param {ReturnType<typeof memoryOf>} memory
 */
function history({ events }, memory) {
  const draw = ({ time, event, actor, detail }) =>
    element('p.entry', {}, localTime(time), ' ', element('strong', {}, event.replace('_', ' ')), ` (${actor}) `, inLines(detail));
  const decisions = events.filter(({ event }) => event !== 'checking');
  return decisions.length > 1 && remembered(element('details.card.group', {}, element('summary', {}, element('h2', {}, 'History')), events.map(draw)), memory, 'history');
}
