// Logs in, keeps the queue live, and shows the patch that the address names.
import { LoggedOut, call, forgetKey, hasKey, keepKey } from './api.js';
import { element } from './dom.js';
import { drawPatch } from './patch.js';
import { drawQueue, isOpen } from './queue.js';

const POLL_MS = 1000;
const byId = (id) => document.getElementById(id);
const selectedId = () => location.hash.match(/^#(patch-[0-9a-f]{12})$/)?.[1] ?? '';

/** @type {import('./api.js').Summary[]} */
let patches = [];
/** What the queue and the patch on the page were drawn from, to tell when they are out of date. */
const drawnFrom = { queue: '', patch: '' };
/** Where an approval would go, which changes with the checked-out branch. */
let destination = null;
let stepThroughFiles = () => {};
let latestRequest = 0;

async function refreshQueue() {
  const queue = await call('queue');
  ({ patches, destination } = queue);
  byId('login').hidden = true;
  byId('app').hidden = false;
  byId('repository').textContent = queue.repository.split('/').at(-1);
  byId('repository').title = queue.repository;
  const waiting = patches.filter(isOpen);
  document.title = waiting.length > 0 ? `(${waiting.length}) regraft` : 'regraft';
  if (!selectedId() && waiting.length > 0) history.replaceState(null, '', `#${waiting[0].id}`);

  const source = JSON.stringify([patches, selectedId()]);
  if (source !== drawnFrom.queue) byId('queue').replaceChildren(drawQueue(patches, selectedId()));
  drawnFrom.queue = source;
}

/** @param {string} [failure] Why the last decision did not go through. */
async function showPatch(failure) {
  const request = ++latestRequest;
  let node = element('p.empty', {}, 'Patches appear here as agents propose them.');
  try {
    if (selectedId()) {
      const patch = await call(`patches/${selectedId()}`);
      if (request !== latestRequest) return;
      ({ node, step: stepThroughFiles } = drawPatch(patch, { failure, onDecided }));
      drawnFrom.patch = JSON.stringify([patch.summary, patch.approval?.destination ?? null]);
    }
  } catch (error) {
    node = element('p.banner.bad', { role: 'alert' }, error.message);
    drawnFrom.patch = '';
  }
  byId('patch').replaceChildren(node);
  scrollTo(0, 0);
}

/** @param {string} [failure] */
async function onDecided(failure) {
  await showPatch(failure);
  await refresh();
}

async function refresh() {
  try {
    if (!hasKey()) return askForKey('');
    await refreshQueue();
    byId('offline').hidden = true;
    const listed = patches.find((patch) => patch.id === selectedId());
    const source = JSON.stringify([listed, listed?.state === 'pending' ? destination : null]);
    const isOutdated = listed ? source !== drawnFrom.patch : !byId('patch').hasChildNodes();
    if (isOutdated) await showPatch();
  } catch (error) {
    if (error instanceof LoggedOut) return askForKey(error.message);
    Object.assign(byId(byId('app').hidden ? 'login-error' : 'offline'), { hidden: false, textContent: error.message });
    byId('login').hidden = !byId('app').hidden;
  }
}

/** @param {string} message */
function askForKey(message) {
  forgetKey();
  byId('app').hidden = true;
  byId('login').hidden = false;
  if (message) byId('login-error').textContent = message;
}

function followAddress() {
  if (location.hash.startsWith('#key=')) {
    keepKey(location.hash);
    history.replaceState(null, '', location.pathname);
  }
  byId('patch').replaceChildren();
  drawnFrom.patch = '';
  return refresh();
}

/** @param {number} offset */
function stepThroughPatches(offset) {
  const next = patches[patches.findIndex((patch) => patch.id === selectedId()) + offset];
  if (next) location.hash = next.id;
}

/** No single key decides anything. */
const KEYS = new Map([
  ['j', () => stepThroughPatches(1)],
  ['k', () => stepThroughPatches(-1)],
  ['n', () => stepThroughFiles(1)],
  ['p', () => stepThroughFiles(-1)],
  ['/', () => byId('filter')?.focus()],
  ['a', () => byId('approve')?.focus()],
  ['r', () => byId('ask-reason')?.click()],
  ['?', () => byId('keys').showModal()],
]);

addEventListener('keydown', (event) => {
  const isTyping = event.target.closest('input, textarea, dialog');
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !KEYS.has(event.key)) return;
  event.preventDefault();
  KEYS.get(event.key)();
});
addEventListener('hashchange', followAddress);
byId('show-keys').onclick = KEYS.get('?');
byId('log-out').onclick = () => {
  forgetKey();
  location.replace(location.pathname);
};
byId('login').onsubmit = (event) => {
  event.preventDefault();
  keepKey(event.target.elements.key.value);
  event.target.reset();
  refresh();
};

await followAddress();
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  await refresh();
}
