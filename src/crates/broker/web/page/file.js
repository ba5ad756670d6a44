// One file of a patch: its heading, and as much of its diff as the reviewer asks for.
import { call } from './api.js';
import { drawHunks } from './diff.js';
import { element, lineCounts } from './dom.js';
import { isViewed, prefersSideBySide, setViewed } from './memory.js';

/** The mark of a line that is in no group. */
export const LOOSE = '.';
const HAS_ROOM_FOR_SIDES = '(min-width: 900px)';

/**
 * @typedef {object} Context What all files of a patch share.
 * @property {import('./api.js').Detail} patch
 * @property {ReturnType<typeof import('./memory.js').memoryOf>} memory
 * @property {Map<number, import('./diff.js').Note[]>} notes By a file's position.
 * @property {() => void} onViewed
 *
 * @typedef {{ node: HTMLElement, revealLine: (line?: import('./diff.js').Line) => Promise<HTMLElement | null> }} Card
 */

/**
 * @param {Context} context
 * @param {number[]} positions
 * @param {import('./api.js').Extent} extent
 * @returns {Promise<import('./api.js').Diff[]>}
 */
export const fetchDiffs = ({ patch }, positions, extent) => call(`reviews/${patch.summary.review}/diffs`, { positions, extent });

/**
 * @param {Context} context
 * @param {{ key: string, position: number, extent: import('./api.js').Extent, diff: import('./api.js').Diff }} shown
 * @returns {Promise<Card>}
 */
export async function drawFile(context, { key, position, extent, diff }) {
  const { patch, memory, notes } = context;
  const file = patch.files[position];
  const body = element('div', {});
  const more = element('button.link', { onclick: () => widen().catch(complain) });
  const complain = (error) => body.prepend(element('p.banner.bad', { role: 'alert' }, error.message));
  let hunks;
  const draw = () => {
    const isSideBySide = prefersSideBySide() && matchMedia(HAS_ROOM_FOR_SIDES).matches;
    hunks = drawHunks(file.path, diff, { notes: notes.get(position), wanted: extent.marked, isSideBySide });
    body.replaceChildren(diff.hunks ? hunks.node : element('p.entry.muted', {}, extent.marked && file.added + file.removed > 0 ? 'Its lines are all in groups.' : 'No line changes.'));
    more.textContent = hidesChanges() ? 'All changes' : 'Whole file';
    more.hidden = !hidesChanges() && (extent === 'whole_file' || !diff.hunks || !file.old_path);
  };
  const hidesChanges = () => Boolean(extent.marked) && diff.marks.length < file.added + file.removed;
  const widen = async (wider = hidesChanges() ? 'changes' : 'whole_file') => {
    [diff] = await fetchDiffs(context, [position], wider);
    extent = memory.extents[key] = wider;
    memory.save();
    draw();
  };

  const fold = element('button.fold.path', { onclick: () => setOpen(body.hidden) }, file.label);
  const show = (isOpen) => ([body.hidden, fold.ariaExpanded] = [!isOpen, String(isOpen)]);
  const setOpen = (isOpen) => {
    show(isOpen);
    memory.open[key] = isOpen;
    memory.save();
    // Its heading may have been sticking to the top, far below the file's start.
    if (!isOpen && node.getBoundingClientRect().top < 0) node.scrollIntoView();
  };
  // A group's lines are no ground for marking those that have to be read.
  const isOfGroup = Boolean(extent.marked) && extent.marked !== LOOSE;
  const viewed = element('input', { type: 'checkbox', checked: !isOfGroup && isViewed(file) });
  viewed.onchange = () => {
    setViewed(file, viewed.checked);
    setOpen(!viewed.checked);
    context.onViewed();
  };
  const tags = [file.is_settings && element('span.badge.pending', {}, 'settings'), diff.is_latin1 && element('span.warn', {}, 'Not UTF-8, shown as Latin-1')];
  const tools = element('span.tools', {}, tags, more, lineCounts(file), !isOfGroup && element('label', {}, viewed, ' Viewed'));
  const node = element('div.file.card', { tabIndex: -1 }, element('div.heading', {}, fold, tools), body);
  Object.assign(node.dataset, { key, position });
  show(memory.open[key] ?? !viewed.checked);
  await (memory.extents[key] ? widen(memory.extents[key]) : draw());

  const revealLine = async (line) => {
    setOpen(true);
    while (line && !hunks.reveal(line) && !more.hidden) await widen();
    return line ? hunks.reveal(line) : null;
  };
  return { node, revealLine };
}
