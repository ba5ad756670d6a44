// Logs in, keeps the queue live, and shows the patch that the address names.
import { LoggedOut, call, forgetKey, hasKey, keepKey } from './api.js';
import { followRunningCheck } from './checks.js';
import { aimAtApproval } from './decisions.js';
import { element, retryFailedBatches } from './dom.js';
import { drawPatch } from './patch.js';
import { inPlace } from './place.js';
import { drawFirstSteps, drawQueue, isOpen } from './queue.js';

const POLL_MS = 1000;
const CLOSED_AT_A_TIME = 100;
const byId = (id) => document.getElementById(id);
const selectedId = () => location.hash.match(/^#(patch-[0-9a-f]{12})$/)?.[1] ?? '';

/** @type {import('./api.js').Queue} */
let queue = { patches: [] };
let closedWanted = CLOSED_AT_A_TIME;
/** What the queue and the patch on the page were drawn from, to tell when they are out of date. */
const drawnFrom = { queue: '', patch: '' };
/** @type {ReturnType<typeof drawPatch> | null} */
let shown = null;
/** By a patch's id, why its last decision did not go through, and in which state that left it. */
const failures = new Map();
let latestRequest = 0;

async function refreshQueue() {
  queue = await call(`queue/${closedWanted}`);
  byId('login').hidden = true;
  byId('app').hidden = false;
  byId('repository').textContent = queue.repository.split('/').at(-1);
  byId('repository').title = queue.repository;
  const waiting = queue.patches.filter(isOpen);
  document.title = waiting.length > 0 ? `(${waiting.length}) regraft` : 'regraft';
  if (!selectedId() && waiting.length > 0) history.replaceState(null, '', `#${(waiting.find((it) => !it.replaced_by) ?? waiting[0]).id}`);

  const source = JSON.stringify([queue, selectedId()]);
  const showMore = () => ((closedWanted += CLOSED_AT_A_TIME), refresh());
  if (source !== drawnFrom.queue) inPlace(() => byId('queue').replaceChildren(drawQueue(queue, selectedId(), showMore)));
  drawnFrom.queue = source;
}

/** An open patch also depends on the others, and on the checked-out branch. */
function patchSource() {
  const listed = queue.patches.find((patch) => patch.id === selectedId());
  const others = listed && isOpen(listed) && [queue.destination, queue.patches.map((it) => [it.id, it.state])];
  return JSON.stringify([selectedId(), listed, others]);
}

/** @param {HTMLElement} node */
function showInstead(node) {
  shown = null;
  byId('patch').replaceChildren(node);
}

async function showPatch() {
  const [request, id] = [++latestRequest, selectedId()];
  drawnFrom.patch = patchSource();
  if (!id) return showInstead(drawFirstSteps(queue));
  const patch = await call(`patches/${id}`).catch((error) => error);
  if (request !== latestRequest) return;
  if (patch instanceof Error) {
    drawnFrom.patch = '';
    return shown ?? showInstead(element('p.banner.bad', { role: 'alert' }, patch.message));
  }
  const failure = failures.get(id);
  if (failure && (failure.state ??= patch.summary.state) !== patch.summary.state) failures.delete(id);
  if (shown?.review === patch.summary.review) return inPlace(() => shown.update(patch, failures.get(id)?.message));
  shown?.savePlace();
  shown = drawPatch(patch, onDecided);
  shown.update(patch, failures.get(id)?.message);
  byId('patch').replaceChildren(shown.node);
  await shown.restorePlace();
}

/**
 * @param {string} id
 * @param {string} [message] Why it did not go through.
 */
function onDecided(id, message) {
  if (message) failures.set(id, { message });
  else failures.delete(id);
  drawnFrom.patch = '';
  return refresh();
}

async function refresh() {
  try {
    if (!hasKey()) return askForKey('');
    await refreshQueue();
    byId('offline').hidden = true;
    retryFailedBatches();
    if (patchSource() !== drawnFrom.patch) await showPatch();
    const listed = queue.patches.find((patch) => patch.id === selectedId());
    if (listed?.state === 'checking') await followRunningCheck(listed);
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
  // A dialog that is still open is about the patch that has gone.
  document.querySelector('dialog[open]')?.close();
  latestRequest++;
  showInstead(element('div', {}));
  drawnFrom.patch = '';
  return refresh();
}

/** @param {number} offset */
function stepThroughPatches(offset) {
  const next = queue.patches[queue.patches.findIndex((patch) => patch.id === selectedId()) + offset];
  if (next) location.hash = next.id;
}

/** No single key decides anything. */
const KEYS = new Map([
  ['j', () => stepThroughPatches(1)],
  ['k', () => stepThroughPatches(-1)],
  ['n', () => shown?.stepThroughFiles(1)],
  ['p', () => shown?.stepThroughFiles(-1)],
  ['f', () => shown?.stepThroughFindings(1)],
  ['F', () => shown?.stepThroughFindings(-1)],
  ['v', () => shown?.toggleViewed()],
  ['s', () => byId('side-by-side')?.click()],
  ['/', () => byId('filter')?.focus()],
  ['a', aimAtApproval],
  ['r', () => byId('ask-reason')?.click()],
  ['?', () => byId('keys').showModal()],
]);

addEventListener('keydown', (event) => {
  const isTyping = event.target.closest('input:not([type=checkbox]), textarea, dialog');
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !KEYS.has(event.key)) return;
  event.preventDefault();
  KEYS.get(event.key)();
});
history.scrollRestoration = 'manual';
addEventListener('scroll', () => shown?.savePlace(), { passive: true });
addEventListener('pagehide', () => shown?.savePlace());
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
