// Builds the page. Strings only ever become text nodes, and the page's policy forbids anything else.

/** @typedef {Node | string | false | null | undefined | Child[]} Child */

/** Controls, format characters and blanks that pass for a space or for nothing. */
const UNSEEN = /([^\P{Cc}\t]|[^\P{Z} ]|[\p{Cf}\p{Default_Ignorable_Code_Point}])/u;
const LOOK_AHEAD = '1200px';
/** For each batch that could not be fetched, its node and the function that tries again. */
const failed = new Map();

export function retryFailedBatches() {
  const due = [...failed];
  failed.clear();
  for (const [holder, fill] of due) if (holder.isConnected) fill();
}

/**
 * @param {string} tag A name, then any classes: `p.note`.
 * @param {Record<string, unknown>} properties
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function element(tag, properties, ...children) {
  const [name, ...classes] = tag.split('.');
  const node = Object.assign(document.createElement(name), properties);
  node.classList.add(...classes);
  for (const child of children.flat(Infinity).filter(Boolean)) {
    if (typeof child === 'string') appendVisibly(node, child);
    else node.append(child);
  }
  return node;
}

/**
 * Shows each unseen character by its number, so that none can hide or reorder what is read.
 * @param {HTMLElement} parent
 * @param {string} text
 */
function appendVisibly(parent, text) {
  for (const [index, part] of text.split(UNSEEN).entries()) {
    if (index % 2 === 0) parent.append(part);
    else if (part === '\r') parent.append(element('span.carriage-return', { textContent: 'CR' }));
    else {
      const number = part.codePointAt(0).toString(16).toUpperCase().padStart(4, '0');
      parent.append(element('span.unseen', { textContent: `U+${number}` }));
    }
  }
}

/**
 * Renders a long list a batch at a time, each as it is about to scroll into view.
 * @template T
 * @param {T[]} items
 * @param {{ size: number, rowsOf?: (item: T) => number }} layout `rowsOf` estimates a height.
 * @param {(batch: T[], start: number) => Child | Promise<Child>} render
 * @returns {{ node: HTMLElement, reveal: (index: number) => Promise<HTMLElement> }}
 *   `reveal` renders the batch of an item, and returns the item's node.
 */
export function inBatches(items, { size, rowsOf = () => 1 }, render) {
  const holders = [];
  const fills = [];
  for (let start = 0; start < items.length; start += size) {
    const batch = items.slice(start, start + size);
    const holder = element('div.unrendered', {});
    holder.style.setProperty('--rows', String(batch.reduce((sum, item) => sum + rowsOf(item), 0)));
    let filled;
    const fill = async () => {
      try {
        holder.replaceChildren(...element('div', {}, await render(batch, start)).childNodes);
        holder.classList.remove('unrendered');
      } catch (error) {
        holder.replaceChildren(element('p.banner.bad', {}, error.message));
        failed.set(holder, fill);
      }
    };
    holders.push(holder);
    fills.push(() => (filled ??= fill()));
  }
  fills[0]?.();
  if (holders.length > 1) {
    const near = (entries) => entries.forEach((it) => it.isIntersecting && fills[holders.indexOf(it.target)]());
    const observer = new IntersectionObserver(near, { rootMargin: LOOK_AHEAD });
    holders.forEach((holder) => observer.observe(holder));
  }
  const reveal = async (index) => {
    const batch = Math.floor(index / size);
    await fills[batch]();
    return holders[batch].children[index % size] ?? holders[batch];
  };
  return { node: element('div', {}, holders), reveal };
}

/**
 * Whatever stands between backticks is set as code. Within double quotes, they are part of a quoted script.
 * @param {string} text
 */
export const prose = (text) =>
  text.split(/("(?:\\.|[^"\\])*"|`[^`]+`)/).map((part, index) => (index % 2 && part[0] === '`' ? element('code', {}, part.slice(1, -1)) : part));

/**
 * @param {number} number
 * @param {string} noun
 */
export const count = (number, noun) => `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

/** @param {{ added: number, removed: number }} lines */
export const lineCounts = ({ added, removed }) =>
  element('span.counts', {}, element('span.good', {}, `+${added}`), ' ', element('span.bad', {}, `−${removed}`));

/** @param {string} state */
export const badge = (state) => element(`span.badge.${state}`, {}, state.replace('_', ' '));

/** @param {string} time As RFC 3339 writes it. */
export const localTime = (time) =>
  element('time', { dateTime: time, textContent: new Date(time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' }) });
