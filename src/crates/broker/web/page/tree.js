// The files of a patch as a tree, with their findings and what has been viewed, and a filter.
import { count, element, inBatches } from './dom.js';
import { isViewed } from './memory.js';

const ROWS_PER_BATCH = 60;

/**
 * @typedef {{ name: string, depth: number, path: string, position?: number }} Row A folder has no position.
 * @typedef {{ folders: Map<string, Folder>, files: number[] }} Folder
 */

/**
 * @param {import('./file.js').Context} context
 * @param {(position: number) => void} show
 */
export function drawTree({ patch: { files }, memory, notes }, show) {
  const root = folderOf(files);
  const names = element('div.names', {});
  const heading = element('h2', {});
  const filter = element('input', { id: 'filter', type: 'search', placeholder: 'Filter files', ariaLabel: 'Filter files', value: memory.filter });
  const isOpen = (path) => memory.open[`folder:${path}`] ?? true;

  /** @param {Row} row */
  const drawRow = ({ name, depth, path, position }) => {
    const toggle = () => {
      memory.open[`folder:${path}`] = !isOpen(path);
      memory.save();
      draw(`folder-${path}`);
    };
    const row =
      position === undefined
        ? element('button.name.fold', { id: `folder-${path}`, ariaExpanded: String(isOpen(path)), onclick: toggle }, element('span.path', {}, name))
        : element('button.name', { title: files[position].label, onclick: () => show(position) }, element('span.path', {}, name), marks(position));
    row.style.setProperty('--depth', String(depth));
    return row;
  };
  const marks = (position) => {
    const [found, file] = [notes.get(position) ?? [], files[position]];
    const tone = found.some((it) => it.level === 'review') ? 'pending' : 'plain';
    const mark = (tag, text, ariaLabel) => element(tag, { role: 'img', ariaLabel, title: ariaLabel }, text);
    return [
      found.length > 0 && mark(`span.badge.${tone}`, String(found.length), count(found.length, 'finding')),
      isViewed(file) ? mark('span.good', '✓', 'Viewed') : file.loose > 0 && mark('span.muted', '•', `${count(file.loose, 'line')} to read`),
    ];
  };

  /** @param {string} [focused] The id of a row. */
  async function draw(focused) {
    const viewed = files.filter(isViewed).length;
    heading.textContent = count(files.length, 'file') + (viewed > 0 ? `, ${viewed} viewed` : '');
    const rows = memory.filter ? matches(files, memory.filter) : [...rowsOf(root, '', 0, files, isOpen)];
    const { node, reveal } = inBatches(rows, { size: ROWS_PER_BATCH }, (batch) => batch.map(drawRow));
    const { scrollTop } = names;
    names.replaceChildren(rows.length > 0 ? node : element('p.entry.muted', { role: 'status' }, 'No file has that in its path.'));
    names.scrollTop = scrollTop;
    if (focused) (await reveal(rows.findIndex((row) => `folder-${row.path}` === focused))).focus({ preventScroll: true });
  }

  filter.oninput = () => {
    memory.filter = filter.value;
    memory.save();
    names.scrollTop = 0;
    draw();
  };
  filter.onkeydown = ({ key }) => {
    if (key === 'Enter' && memory.filter) matches(files, memory.filter).slice(0, 1).forEach((row) => show(row.position));
    if (key === 'Escape') filter.blur();
  };
  draw();
  return { node: element('div.tree.card', {}, element('div.heading', {}, heading, filter), names), redraw: () => draw() };
}

/**
 * @param {import('./api.js').File[]} files
 * @returns {Folder}
 */
function folderOf(files) {
  const root = { folders: new Map(), files: [] };
  const enter = ({ folders }, name) => folders.get(name) ?? folders.set(name, { folders: new Map(), files: [] }).get(name);
  files.forEach(({ path }, position) => path.split('/').slice(0, -1).reduce(enter, root).files.push(position));
  return root;
}

/**
 * A folder with nothing but another in it shares that one's row.
 * @param {Folder} folder
 * @param {string} prefix
 * @param {number} depth
 * @param {import('./api.js').File[]} files
 * @param {(path: string) => boolean} isOpen
 * @returns {Generator<Row>}
 */
function* rowsOf(folder, prefix, depth, files, isOpen) {
  for (let [name, inner] of folder.folders) {
    while (inner.files.length === 0 && inner.folders.size === 1) {
      const [[next, only]] = inner.folders;
      [name, inner] = [`${name}/${next}`, only];
    }
    const path = `${prefix}${name}/`;
    yield { name, depth, path };
    if (isOpen(path)) yield* rowsOf(inner, path, depth + 1, files, isOpen);
  }
  for (const position of folder.files) yield { name: files[position].path.slice(prefix.length), depth, path: files[position].path, position };
}

/**
 * The best first: the whole name, the start of the name, any part of it, and then the rest of the path.
 * @param {import('./api.js').File[]} files
 * @param {string} text
 * @returns {Row[]}
 */
function matches(files, text) {
  const wanted = text.trim().toLowerCase();
  const rank = ({ path }) => {
    const whole = `/${path.toLowerCase()}`;
    const name = whole.slice(whole.lastIndexOf('/') + 1);
    return [whole.endsWith(`/${wanted}`), name.startsWith(wanted), name.includes(wanted), true].indexOf(true);
  };
  const found = [...files.entries()].filter(([, file]) => file.label.toLowerCase().includes(wanted));
  const rows = found.map(([position, file]) => ({ name: file.path, depth: 0, path: file.path, position, rank: rank(file) }));
  return rows.sort((a, b) => a.rank - b.rank);
}
