// Calls the broker. The key stays in this origin's storage, and travels only in a header.

/**
 * @typedef {object} Summary
 * @property {string} id
 * @property {number} review
 * @property {string} state
 * @property {string | null} code
 * @property {string} reason
 * @property {string} title
 * @property {string} source
 * @property {string} received
 * @property {number} files
 * @property {number} added
 * @property {number} removed
 * @property {number} warnings
 * @property {boolean | null} check_passed
 * @property {boolean} check_is_outdated
 * @property {string | null} narrowed_to
 * @property {string | null} replaced_by
 * @property {boolean} is_revert
 * @property {string | null} url
 *
 * @typedef {{ repository: string, patch_dir: string | null, destination: object | null, patches: Summary[], closed: number }} Queue
 * @typedef {{ path: string, old_path: string | null, label: string, added: number, removed: number, loose: number, is_settings: boolean, version: string }} File
 * @typedef {{ mark: string, title: string, times: number, lines: number, files: number[], example: number }} Group
 * @typedef {'changes' | 'whole_file' | { marked: string } | { example: string }} Extent
 * @typedef {{ hunks: string, marks: string, is_latin1: boolean }} Diff
 * @typedef {{ status: number | null, seconds: number, tests_passed: number | null, output: string, is_abridged: boolean }} Run
 * @typedef {{ command: string, is_confined: boolean, is_flaky: boolean, worse: string | null, before: Run, after: Run }} Check
 * @typedef {{ level: string, file: string, line: number, code: string, reason: string, next_step: string, in_result?: { file: string, line: number } }} Finding
 * @typedef {{ tool: string, report: any }} Step
 *
 * @typedef {object} Detail
 * @property {Summary} summary
 * @property {string} content_hash
 * @property {string} next_step
 * @property {string | null} submitted
 * @property {{ code: string, file: string, text: string }[]} warnings
 * @property {string[]} cautions
 * @property {string[]} checks
 * @property {Check[]} project_checks
 * @property {Summary | null} narrowed_from
 * @property {Step[]} steps
 * @property {string} workspace
 * @property {Finding[]} findings
 * @property {string[]} supersedes
 * @property {File[]} files
 * @property {Group[]} groups
 * @property {number[]} loose
 * @property {{ time: string, event: string, actor: string, detail: string }[]} events
 * @property {{ destination: object } | null} approval
 * @property {string | null} effect
 */

const STORED_KEY = 'regraft-review-key';

export class LoggedOut extends Error {}

export const hasKey = () => localStorage.getItem(STORED_KEY) !== null;

/** @param {string} text The key, or a link that ends with it. */
export function keepKey(text) {
  localStorage.setItem(STORED_KEY, text.split('#key=').at(-1).replace(/[^!-~]/g, ''));
}

export function forgetKey() {
  localStorage.removeItem(STORED_KEY);
}

/**
 * @param {string} path
 * @param {object} [body] Makes it a POST.
 * @returns {Promise<any>}
 */
export async function call(path, body) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(STORED_KEY)}`, 'Content-Type': 'application/json' };
  const request = body ? { method: 'POST', headers, body: JSON.stringify(body) } : { headers };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Error('The broker does not answer. Is `regraft broker run` still running?');
  });
  if (response.ok) return response.json();
  const { cause, remedy } = await response.json().catch(() => ({ cause: `HTTP ${response.status}`, remedy: '' }));
  const sentence = cause.replace(/^(?!patch-)./, (first) => first.toUpperCase()).replace(/\.?$/, '.');
  throw new (response.status === 401 ? LoggedOut : Error)(`${sentence} ${remedy}`);
}
