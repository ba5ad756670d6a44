// The list of a patch's files, and their diffs, which are fetched as they come into view.
import { call } from './api.js';
import { drawHunks } from './diff.js';
import { count, element, inBatches, lineCounts } from './dom.js';

const DIFFS_PER_BATCH = 20;
const NAMES_PER_BATCH = 100;
/** A file's heading, a hunk's line and its context. */
const ROWS_AROUND_CHANGES = 8;

/** @param {import('./api.js').Detail} patch Its findings go by paths from the repository's root. */
export function fileViews({ files, summary, findings }) {
  const findingsByFile = Map.groupBy(findings, (finding) => finding.file);
  const drawn = new Map();
  const rowsOf = ({ added, removed }) => added + removed + ROWS_AROUND_CHANGES;
  const diffs = inBatches(files, { size: DIFFS_PER_BATCH, rowsOf }, async (batch, start) => {
    const fetched = await call(`reviews/${summary.review}/diffs/${start}/${start + batch.length}`);
    return batch.map((file, offset) => {
      const index = start + offset;
      const fetchWhole = () => call(`reviews/${summary.review}/files/${index}`);
      drawn.set(index, drawFile(file, fetched[offset], { findings: findingsByFile.get(file.old_path) ?? [], fetchWhole }));
      drawn.get(index).section.dataset.index = String(index);
      return drawn.get(index).section;
    });
  });

  /**
   * @param {number} index
   * @param {number} [line] Of the old text.
   */
  async function show(index, line) {
    if (!(index in files)) return;
    const section = await diffs.reveal(index);
    section.scrollIntoView();
    section.focus({ preventScroll: true });
    if (line) (await drawn.get(index)?.revealLine(line))?.scrollIntoView({ block: 'center' });
  }

  /** @param {number} offset From the file in focus, or else from the first one in view. */
  function step(offset) {
    const isInView = (section) => {
      const { top, bottom } = section.getBoundingClientRect();
      return bottom > 0 && top < innerHeight;
    };
    const focused = document.activeElement.closest('.file');
    if (focused && isInView(focused)) return show(Number(focused.dataset.index) + offset);
    return show(Number([...diffs.node.querySelectorAll('.file')].find(isInView)?.dataset.index ?? 0));
  }

  const names = element('div.names', {});
  const filter = element('input', { id: 'filter', type: 'search', placeholder: 'Filter files', ariaLabel: 'Filter files' });
  const drawName = ([index, file]) =>
    element('button.name', { onclick: () => show(index) }, element('span.path', {}, file.label), lineCounts(file));
  filter.oninput = () => {
    const wanted = filter.value.toLowerCase();
    const matching = [...files.entries()].filter(([, file]) => file.label.toLowerCase().includes(wanted));
    names.replaceChildren(inBatches(matching, { size: NAMES_PER_BATCH }, (batch) => batch.map(drawName)).node);
  };
  filter.onkeydown = ({ key }) => {
    if (key === 'Enter') names.querySelector('button')?.click();
    if (key === 'Escape') filter.blur();
  };
  filter.oninput();

  const heading = element('header', {}, element('h2', {}, count(files.length, 'file')), filter);
  return { nodes: [element('section.card', {}, heading, names), diffs.node], show, step };
}

/**
 * @param {import('./api.js').File} file
 * @param {{ hunks: string, is_latin1: boolean }} diff
 * @param {{ findings: import('./api.js').Finding[], fetchWhole: () => Promise<{ hunks: string }> }} context
 * @returns {{ section: HTMLElement, revealLine: (line: number) => Promise<HTMLElement | null> }}
 */
function drawFile(file, diff, { findings, fetchWhole }) {
  let hunks = drawHunks(file.path, diff.hunks, findings);
  const showWhole = async () => {
    const whole = drawHunks(file.path, (await fetchWhole()).hunks, findings);
    hunks.node.replaceWith(whole.node);
    hunks = whole;
    expand.remove();
  };
  const expand = element('button.link', { onclick: showWhole }, 'Whole file');
  const note = diff.is_latin1 && element('span.warn', {}, 'Not UTF-8, shown as Latin-1');
  const tools = element('span.tools', {}, note, diff.hunks && file.old_path && expand, lineCounts(file));
  const heading = element('summary', {}, element('span.path', {}, file.label), tools);
  const body = diff.hunks ? hunks.node : element('p.muted', {}, 'No line changes.');
  const revealLine = async (line) => hunks.reveal(line) ?? (expand.isConnected ? showWhole().then(() => hunks.reveal(line)) : null);
  return { section: element('details.file.card', { open: true, tabIndex: -1 }, heading, body), revealLine };
}
