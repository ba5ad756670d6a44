// The buttons that decide a patch.
import { call } from './api.js';
import { element } from './dom.js';

const reason = document.getElementById('reason');
reason.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) reason.form.requestSubmit(reason.form.querySelector('[value=yes]'));
});

/**
 * @param {import('./api.js').Detail} patch
 * @param {(failure?: string) => void} onDecided
 */
export function decisionButtons({ summary, approval, effect }, onDecided) {
  const buttons = element('div.buttons', {});
  const decide = async (action, body = {}) => {
    for (const button of buttons.children) button.disabled = true;
    await call(`patches/${summary.id}/${action}`, body).then(() => onDecided(), (error) => onDecided(error.message));
  };
  const button = (tag, label, onclick, id = '') => element(tag, { onclick, id }, label);
  const approve = () => button('button.primary', `Approve, and ${effect}`, () => decide('approve', approval), 'approve');
  const askReason = async () => {
    if (reason.dataset.patch !== summary.id) reason.value = '';
    reason.dataset.patch = summary.id;
    if (await confirmIn('reject')) await decide('reject', { reason: reason.value });
  };
  const reject = () => button('button', 'Reject…', askReason, 'ask-reason');
  const retry = (label) => button('button', label, () => decide('retry'));
  const revert = () => button('button', 'Revert…', async () => (await confirmIn('revert')) && decide('revert'));
  const byState = {
    checking: () => [reject()],
    pending: () => [reject(), approve()],
    approved: () => [reject(), retry('Retry the delivery')],
    stale: () => [reject(), retry('Check again')],
    refused: () => [retry('Check again')],
    rejected: () => [retry('Review again')],
    merged: () => [revert()],
    branched: () => [revert()],
    pull_request: () => [revert()],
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
