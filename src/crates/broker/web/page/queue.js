// The list of patches, and what to do while it is empty.
import { badge, count, element, lineCounts } from './dom.js';

/** @param {import('./api.js').Summary} patch */
export const isOpen = ({ state }) => ['checking', 'pending', 'approved'].includes(state);

/**
 * @param {import('./api.js').Queue} queue
 * @param {string} selected
 * @param {() => void} showMore
 */
export function drawQueue({ patches, closed: total }, selected, showMore) {
  const entry = (patch) =>
    element(
      'a',
      { href: `#${patch.id}`, id: `to-${patch.id}`, ariaCurrent: patch.id === selected ? 'page' : null },
      element('span.subject', {}, patch.title),
      element(
        'span.facts',
        {},
        patch.state !== 'pending' && badge(patch.state),
        patch.code ? element('span', {}, patch.code) : [element('span', {}, count(patch.files, 'file')), lineCounts(patch)],
        isOpen(patch) && [patch.replaced_by && 'replaced', checkMark(patch), patch.warnings > 0 && count(patch.warnings, 'warning')].filter(Boolean).map((it) => element('span.warn', {}, it)),
      ),
    );
  const [open, closed] = [patches.filter(isOpen), patches.filter((patch) => !isOpen(patch))];
  return element(
    'div',
    {},
    element('h2', {}, 'Waiting'),
    open.length > 0 ? open.map(entry) : element('p.muted', {}, 'Nothing waits for you.'),
    closed.length > 0 && [element('h2', {}, 'Closed'), closed.map(entry)],
    total > closed.length && element('p', {}, element('button.link', { id: 'more', onclick: showMore }, `Show older ones: ${(total - closed.length).toLocaleString('en')} more`)),
  );
}

/** @param {import('./api.js').Summary} patch */
function checkMark(patch) {
  if (patch.state !== 'pending') return false;
  return patch.check_is_outdated ? 'checks outdated' : patch.check_passed === false && 'a check fails';
}

/** @param {import('./api.js').Queue} queue */
export function drawFirstSteps({ repository, patch_dir: patchDir }) {
  const quoted = (word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const flag = patchDir ? ` --patch-dir ${quoted(patchDir)}` : '';
  const step = (text, command) => [element('p', {}, text), element('pre', {}, element('code', {}, command + flag))];
  return element(
    'div.empty',
    {},
    element('h1', {}, 'No patch waits'),
    step('To connect an agent, start the server, and paste what it prints into the agent’s MCP settings:', `regraft serve --workspace ${quoted(repository)}`),
    step('Or make a patch yourself:', `regraft migrate ${quoted(repository)} --emit`),
    element('p.muted', {}, 'It appears here within seconds.'),
  );
}
