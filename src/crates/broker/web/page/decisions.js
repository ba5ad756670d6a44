// The buttons that decide a patch.
import { call } from './api.js';
import { element, prose } from './dom.js';

const reason = document.getElementById('reason');
reason.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) reason.form.requestSubmit(reason.form.querySelector('[value=yes]'));
});

/** Whether a key has put the focus on the button. Space then means to scroll, and not to commit. */
let isAimedByKey = false;

export function aimAtApproval() {
  document.getElementById('approve')?.focus();
  isAimedByKey = document.activeElement.id === 'approve';
}

addEventListener('keydown', (event) => {
  if (isAimedByKey && event.key === ' ' && event.target.id === 'approve') document.getElementById('patch').focus({ preventScroll: true });
  if (event.key === 'Tab') isAimedByKey = false;
});

/**
 * @param {import('./api.js').Detail} patch
 * @param {(id: string, failure?: string) => void} onDecided
 */
export function decisionButtons({ summary, approval, effect, cautions }, onDecided) {
  const buttons = element('div.buttons', {});
  const decide = async (action, body = {}) => {
    document.getElementById('patch').focus({ preventScroll: true });
    for (const button of buttons.children) button.disabled = true;
    await call(`patches/${summary.id}/${action}`, body).then(() => onDecided(summary.id), (error) => onDecided(summary.id, error.message));
  };
  // The second half of a double click would meet whichever button has taken the first one's place.
  const button = (tag, label, act, id = '') => element(tag, { onclick: ({ detail }) => detail < 2 && act(), id }, label);
  const confirmApproval = async () => {
    document.getElementById('cautions').replaceChildren(...cautions.map((it) => element('p', {}, prose(it))));
    if (await confirmIn('despite')) await decide('approve', approval);
  };
  const approve = () =>
    cautions.length > 0
      ? button('button.wary', 'Approve anyway…', confirmApproval, 'approve')
      : button('button.primary', `Approve, and ${effect}`, () => decide('approve', approval), 'approve');
  const askReason = async () => {
    if (reason.dataset.patch !== summary.id) reason.value = '';
    reason.dataset.patch = summary.id;
    if (await confirmIn('reject')) await decide('reject', { reason: reason.value });
  };
  const reject = () => button('button', 'Reject…', askReason, 'ask-reason');
  const retry = (label) => button('button', label, () => decide('retry'), 'retry');
  const revert = () => (summary.is_revert ? [] : [button('button', 'Revert…', async () => (await confirmIn('revert')) && decide('revert'), 'ask-revert')]);
  const byState = {
    checking: () => [reject()],
    pending: () => [reject(), approve()],
    approved: () => [reject(), retry('Retry the delivery')],
    stale: () => [reject(), retry('Check again')],
    refused: () => [retry('Check again')],
    rejected: () => [retry('Review again')],
    merged: revert,
    branched: revert,
    pull_request: revert,
  };
  buttons.append(...(byState[summary.state]?.() ?? []));
  return buttons;
}

/**
 * @param {string} id Of a dialog.
 * @returns {Promise<boolean>}
 */
function confirmIn(id) {
  const dialog = document.getElementById(id);
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === 'yes');
  });
}
