// The list of a patch's files, and their diffs, which are fetched as they come into view.
import { call } from './api.js';
import { drawHunks } from './diff.js';
import { count, element, inBatches, lineCounts } from './dom.js';

const DIFFS_PER_BATCH = 20;
const NAMES_PER_BATCH = 100;
/** A file's heading, a hunk's line and its context. */
const ROWS_AROUND_CHANGES = 8;

/** @param {import('./api.js').Detail} patch */
export function fileViews({ files, summary }) {
  const rowsOf = ({ added, removed }) => added + removed + ROWS_AROUND_CHANGES;
  const diffs = inBatches(files, { size: DIFFS_PER_BATCH, rowsOf }, async (batch, start) => {
    const fetched = await call(`reviews/${summary.review}/diffs/${start}/${start + batch.length}`);
    return batch.map((file, offset) => drawFile(file, fetched[offset], start + offset));
  });

  /** @param {number} index */
  async function show(index) {
    if (!(index in files)) return;
    const section = await diffs.reveal(index);
    section.scrollIntoView();
    section.focus({ preventScroll: true });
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
 * @param {number} index
 */
function drawFile(file, diff, index) {
  const note = diff.is_latin1 && element('span.warn', {}, 'Not UTF-8, shown as Latin-1');
  const heading = element('summary', {}, element('span.path', {}, file.label), note, lineCounts(file));
  const body = diff.hunks ? drawHunks(file.path, diff.hunks) : element('p.muted', {}, 'No line changes.');
  const section = element('details.file.card', { open: true, tabIndex: -1 }, heading, body);
  section.dataset.index = String(index);
  return section;
}
