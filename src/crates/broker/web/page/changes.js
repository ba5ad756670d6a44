// A patch's changes: what fits no group and then the groups, or else every file in its order.
import { drawHunks } from './diff.js';
import { count, element, inBatches, prose } from './dom.js';
import { LOOSE, drawFile, fetchDiffs } from './file.js';
import { prefersSideBySide, remembered, setSideBySide } from './memory.js';
import { currentPlace, goTo } from './place.js';

const DIFFS_PER_BATCH = 20;
/** A file's heading, a hunk's line and its context. */
const ROWS_AROUND_CHANGES = 8;
/** Of a file above the one that was scrolled to, this many pixels may still show. */
const GAP = 12;

/** @param {import('./file.js').Context} context */
export function drawChanges(context) {
  const { patch, memory } = context;
  const hasGroups = patch.groups.length > 0;
  const [view, visitor] = [element('div', {}), element('div', {})];
  /** By the part of a file's key before the colon. */
  const lists = new Map();
  const mainList = () => (hasGroups && memory.view === 'summary' ? LOOSE : 'all');
  const [loose, all] = [(file) => file.loose, (file) => file.added + file.removed].map((of) => patch.files.reduce((sum, file) => sum + of(file), 0));
  const toRead = patch.loose.length > 0 ? `${count(loose, 'line')} in ${count(patch.loose.length, 'file')}` : 'none';
  const repeated = `${count(all - loose, 'line')} in ${count(patch.groups.length, 'group')}`;

  function fileList(name, positions, extent) {
    const cards = new Map();
    const rowsOf = (position) => {
      const { added, removed, loose } = patch.files[position];
      return (name === LOOSE ? loose : added + removed) + ROWS_AROUND_CHANGES;
    };
    const { node, reveal } = inBatches(positions, { size: DIFFS_PER_BATCH, rowsOf }, async (batch) => {
      const diffs = await fetchDiffs(context, batch, extent);
      const drawn = await Promise.all(batch.map((position, at) => drawFile(context, { key: `${name}:${position}`, position, extent, diff: diffs[at] })));
      batch.forEach((position, at) => cards.set(position, drawn[at]));
      return drawn.map((card) => card.node);
    });
    const cardOf = (position) => (positions.includes(position) ? reveal(positions.indexOf(position)).then(() => cards.get(position)) : undefined);
    lists.set(name, { positions, cardOf });
    return node;
  }

  function drawGroup(group) {
    const rest = element('details.rest', {}, element('summary', {}, `Show all, in ${count(group.files.length, 'file')}`));
    const fill = () => rest.open && rest.childElementCount === 1 && rest.append(fileList(group.mark, group.files, { marked: group.mark }));
    remembered(rest, memory, `group:${group.mark}`).addEventListener('toggle', fill);
    fill();
    const example = inBatches([group.example], { size: 1, rowsOf: () => 3 }, async (positions) => {
      const [diff] = await fetchDiffs(context, positions, { example: group.mark });
      const { path, label } = patch.files[group.example];
      return [element('p.entry.muted', {}, 'As in ', element('span.path', {}, label)), drawHunks(path, diff).node];
    });
    const heading = element('h3', {}, element('strong', {}, `${count(group.times, 'time')}: `), prose(group.title));
    const node = element('div.card.shape', {}, heading, example.node, rest);
    node.dataset.key = `group:${group.mark}`;
    return node;
  }

  /** A file whose changes are all in groups is shown above the others, until the next such file. */
  function drawVisitor(position) {
    visitor.replaceChildren(element('h2.part', {}, 'From the groups'), fileList('visitor', [position], 'changes'));
    return lists.get('visitor').cardOf(position);
  }

  function draw() {
    lists.clear();
    visitor.replaceChildren();
    for (const [name, tab] of Object.entries(tabs)) tab.ariaPressed = String(memory.view === name);
    if (mainList() === 'all') {
      const positions = [...patch.files.keys()].sort((a, b) => patch.files[b].is_settings - patch.files[a].is_settings);
      return view.replaceChildren(fileList('all', positions, 'changes'));
    }
    view.replaceChildren(
      element('h2.part', { id: 'loose', tabIndex: -1 }, `Changes that fit no group: ${toRead}`),
      fileList(LOOSE, patch.loose, { marked: LOOSE }),
      element('h2.part', { id: 'groups', tabIndex: -1 }, `Repeated changes: ${repeated}`),
      ...patch.groups.map(drawGroup),
    );
  }

  const setView = (name) => {
    memory.view = name;
    memory.save();
    draw();
  };

  /** @param {import('./place.js').Place} place */
  async function restore(place) {
    const [name, position] = place.key?.split(':') ?? [];
    const card = await (name === 'visitor' ? drawVisitor(Number(position)) : lists.get(name)?.cardOf(Number(position)));
    goTo(place, card?.node ?? view.querySelector(`[data-key="${CSS.escape(place.key)}"]`));
    return card?.node;
  }

  /**
   * @param {number} position
   * @param {import('./diff.js').Line} [line]
   * @returns {Promise<boolean>} Whether the line, if there is one, is in view.
   */
  async function show(position, line) {
    const card = await (lists.get(mainList()).cardOf(position) ?? drawVisitor(position));
    const row = await card?.revealLine(line);
    card?.node.scrollIntoView();
    card?.node.focus({ preventScroll: true });
    row?.scrollIntoView({ block: 'center' });
    return Boolean(row);
  }

  /** The file in focus, or else the first one in view. */
  function current() {
    const top = Math.max(document.querySelector('.top').getBoundingClientRect().bottom, 0) + GAP;
    const isInView = (node) => node.getBoundingClientRect().bottom > top && node.getBoundingClientRect().top < innerHeight;
    const focused = document.activeElement.closest('.file');
    return focused && isInView(focused) ? focused : [...view.parentNode.querySelectorAll('.file')].find(isInView);
  }

  /** @param {number} offset */
  async function step(offset) {
    const file = current();
    if (!file && document.getElementById('groups')?.getBoundingClientRect().top < innerHeight / 2) return;
    const name = file?.dataset.key.split(':')[0] ?? mainList();
    const { positions, cardOf } = lists.get(name === 'visitor' ? mainList() : name);
    const index = file && name !== 'visitor' ? positions.indexOf(Number(file.dataset.position)) + (file.contains(document.activeElement) ? offset : 0) : 0;
    const node = (await cardOf(positions[index]))?.node ?? (offset > 0 ? document.getElementById('groups') : null);
    node?.scrollIntoView();
    node?.focus({ preventScroll: true });
  }

  const tab = (name, label) => element('button', { onclick: () => setView(name) }, label);
  const tabs = { summary: tab('summary', 'By shape'), all: tab('all', 'File by file') };
  const sides = element('input', { id: 'side-by-side', type: 'checkbox', checked: prefersSideBySide() });
  sides.onchange = async () => {
    const focused = document.activeElement.closest('.file');
    const place = focused && focused === current() ? { key: focused.dataset.key, offset: focused.getBoundingClientRect().top } : currentPlace();
    setSideBySide(sides.checked);
    draw();
    const node = await restore(place);
    if (focused) node?.focus({ preventScroll: true });
  };
  const goToPart = (id) => {
    if (memory.view !== 'summary') setView('summary');
    document.getElementById(id).scrollIntoView();
    document.getElementById(id).focus({ preventScroll: true });
  };
  const link = (id, label) => element('button.link', { onclick: () => goToPart(id) }, label);
  const overview = hasGroups && element('p.banner.overview', {}, 'To read: ', link('loose', toRead), '. Repeated: ', link('groups', repeated), '.');
  const toGroups = hasGroups && link('groups', `Skip to the ${count(patch.groups.length, 'group')}`);
  const toolbar = element('div.toolbar', {}, hasGroups && element('div.tabs', {}, Object.values(tabs)), toGroups, element('label.wide', {}, sides, ' Side by side'));
  draw();
  const toggleViewed = () => current()?.querySelector('input')?.click();
  return { node: element('div.changes', {}, toolbar, visitor, view), overview, show, step, restore, toggleViewed };
}
