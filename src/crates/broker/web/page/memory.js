// What the browser remembers: for each patch the place, the filter and the folds, and for all of
// them which changes were viewed.

const VIEWED = 'regraft-viewed';
const SIDE_BY_SIDE = 'regraft-side-by-side';
const MAX_VIEWED = 50_000;

/**
 * @typedef {object} Memory
 * @property {'summary' | 'all'} view
 * @property {string} filter
 * @property {number} finding The one that was last gone to.
 * @property {Record<string, boolean>} open By a fold's key, where the reviewer has changed it.
 * @property {Record<string, import('./api.js').Extent>} extents By a file's key, likewise.
 * @property {{ key?: string, offset: number } | null} place
 */

/**
 * It lasts as long as the tab.
 * @param {string} id Of a patch.
 * @returns {Memory & { save: () => void }}
 */
export function memoryOf(id) {
  const memory = { view: 'summary', filter: '', finding: -1, open: {}, extents: {}, place: null, ...JSON.parse(sessionStorage.getItem(id)) };
  return Object.assign(memory, { save: () => sessionStorage.setItem(id, JSON.stringify(memory)) });
}

/**
 * Has a `details` element open as the reviewer left it.
 * @param {HTMLDetailsElement} details
 * @param {ReturnType<typeof memoryOf>} memory
 * @param {string} key
 */
export function remembered(details, memory, key) {
  const usual = details.open;
  details.open = memory.open[key] ?? usual;
  details.addEventListener('toggle', () => {
    memory.open[key] = details.open === usual ? undefined : details.open;
    memory.save();
  });
  return details;
}

const readViewed = () => new Set(localStorage.getItem(VIEWED)?.split(' '));
let viewed = readViewed();
addEventListener('storage', () => (viewed = readViewed()));

/** A mark goes by the change itself, so it holds in a later patch that has the same one. */
export const isViewed = (/** @type {import('./api.js').File} */ file) => viewed.has(file.version);

/**
 * @param {import('./api.js').File} file
 * @param {boolean} isSo
 */
export function setViewed(file, isSo) {
  viewed[isSo ? 'add' : 'delete'](file.version);
  localStorage.setItem(VIEWED, [...viewed].slice(-MAX_VIEWED).join(' '));
}

export const prefersSideBySide = () => localStorage.getItem(SIDE_BY_SIDE) === 'true';

/** @param {boolean} isSo */
export const setSideBySide = (isSo) => localStorage.setItem(SIDE_BY_SIDE, String(isSo));
