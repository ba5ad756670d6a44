// The list of patches.
import { badge, count, element, lineCounts } from './dom.js';

/** @param {import('./api.js').Summary} patch */
export const isOpen = ({ state }) => ['checking', 'pending', 'approved'].includes(state);

/**
 * @param {import('./api.js').Summary[]} patches
 * @param {string} selected
 */
export function drawQueue(patches, selected) {
  const entry = (patch) =>
    element(
      'a',
      { href: `#${patch.id}`, ariaCurrent: patch.id === selected ? 'page' : null },
      element('span.subject', {}, patch.title),
      element(
        'span.facts',
        {},
        patch.state !== 'pending' && badge(patch.state),
        patch.code ? element('span', {}, patch.code) : [element('span', {}, count(patch.files, 'file')), lineCounts(patch)],
        isOpen(patch) && patch.warnings > 0 && element('span.warn', {}, count(patch.warnings, 'warning')),
      ),
    );
  const [open, closed] = [patches.filter(isOpen), patches.filter((patch) => !isOpen(patch))];
  return element(
    'div',
    {},
    element('h2', {}, 'Waiting'),
    open.length > 0 ? open.map(entry) : element('p.muted', {}, 'Nothing waits for you.'),
    closed.length > 0 && [element('h2', {}, 'Closed'), closed.map(entry)],
  );
}
