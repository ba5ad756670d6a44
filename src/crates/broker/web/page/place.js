// Where the reviewer is on the page. Most of it is not drawn, so a place is a file and a distance.

/** @typedef {NonNullable<import('./memory.js').Memory['place']>} Place */

/** @returns {Place} */
export function currentPlace() {
  const isInView = (node) => node.getBoundingClientRect().bottom > 0;
  const anchor = [...document.querySelectorAll('[data-key]')].findLast((node) => isInView(node) && node.getBoundingClientRect().top <= innerHeight / 4);
  return anchor ? { key: anchor.dataset.key, offset: anchor.getBoundingClientRect().top } : { offset: -scrollY };
}

/**
 * @param {Place} place
 * @param {HTMLElement | null} [anchor] The node of its key, if it has one.
 */
export function goTo({ key, offset }, anchor) {
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - offset);
  else if (!key) scrollTo(0, -offset);
}

/**
 * Runs `redraw`, and leaves the same text in view and the same control in focus.
 * @param {() => void} redraw
 */
export function inPlace(redraw) {
  const place = currentPlace();
  const anchor = place.key && document.querySelector(`[data-key="${CSS.escape(place.key)}"]`);
  const focused = document.activeElement;
  redraw();
  if (!anchor || anchor.isConnected) goTo(place, anchor || null);
  if (focused.id && !focused.isConnected) (document.getElementById(focused.id) ?? document.getElementById('patch')).focus({ preventScroll: true });
}
