// What a patch's sender says of it: its findings, each of which leads to its line, and its totals.
import { call } from './api.js';
import { drawHunks } from './diff.js';
import { count, element, inBatches, prose } from './dom.js';
import { remembered } from './memory.js';

const ENTRIES_PER_BATCH = 50;
const LEVELS = new Map([['review', 'Judgement call'], ['left', 'Left as it was'], ['note', 'Note']]);

/** @typedef {import('./api.js').Finding & import('./diff.js').Line & { position?: number }} Placed */

/**
 * With paths from the repository's root, and the position of each one's file in the patch.
 * @param {import('./api.js').Detail} patch
 * @returns {Placed[]}
 */
export function placedFindings({ findings, files, workspace }) {
  const prefix = ['', '.'].includes(workspace) ? '' : `${workspace}/`;
  const positions = { old: new Map(files.map((it, at) => [it.old_path, at])), new: new Map(files.map((it, at) => [it.path, at])) };
  return findings.map((finding) => {
    const [side, { file, line }] = finding.in_result ? ['new', finding.in_result] : ['old', finding];
    return { ...finding, side, file: prefix + file, line, position: positions[side].get(prefix + file) };
  });
}

/**
 * @param {import('./file.js').Context} context
 * @param {Placed[]} findings
 * @param {(position: number, line: import('./diff.js').Line) => Promise<boolean>} showInDiff
 */
export function drawFindings({ patch, memory }, findings, showInDiff) {
  const groups = [...Map.groupBy(findings, (it) => JSON.stringify([it.level, it.code, it.next_step])).values()];
  groups.sort((a, b) => Number(b[0].level === 'review') - Number(a[0].level === 'review'));
  /** For each finding in their order, a function that draws and returns its entry. */
  const entries = [];

  /** One that no diff has is shown with the committed lines around it. */
  async function go(index) {
    memory.finding = index;
    memory.save();
    const { finding, reveal } = entries[index];
    if (finding.position !== undefined && (await showInDiff(finding.position, finding.line ? finding : undefined).then((isShown) => isShown || !finding.line))) return;
    const entry = await reveal();
    if (entry.childElementCount === 1) {
      const file = patch.files[finding.position]?.old_path ?? finding.file;
      const hunks = await call(`reviews/${patch.summary.review}/lines`, { file, line: finding.line }).catch(() => null);
      const lines = hunks && drawHunks(file, { hunks }, { notes: [{ ...finding, side: 'old' }] }).node;
      entry.append(element('div.excerpt', {}, lines || element('p.entry.muted', {}, 'The commit has no such file.')));
    }
    entry.scrollIntoView({ block: 'center' });
    entry.querySelector('button').focus({ preventScroll: true });
  }

  const drawGroup = (group, number) => {
    const [{ level, code, next_step: nextStep }] = group;
    const first = entries.length;
    const draw = ({ file, line, reason }, index) => {
      const place = element('button.link.path', { onclick: () => go(first + index) }, line ? `${file}:${line}` : file);
      return element('div', {}, element('p.entry', {}, place, ' ', prose(reason)));
    };
    const { node, reveal } = inBatches(group, { size: ENTRIES_PER_BATCH }, (batch, start) => batch.map((it, at) => draw(it, start + at)));
    const label = element(level === 'review' ? 'span.warn' : 'span.muted', {}, LEVELS.get(level) ?? 'Note');
    const heading = element('summary', {}, label, element('code', {}, code), count(group.length, 'place'));
    const details = element('details.group', { open: level === 'review' }, heading, element('div.scrolls', {}, node), element('p.entry.muted', {}, prose(nextStep)));
    group.forEach((finding, index) => entries.push({ finding, reveal: () => ((details.open = true), reveal(index)) }));
    return remembered(details, memory, `findings:${number}`);
  };

  const totals = patch.steps.map(account).filter(Boolean);
  const heading = element('div.heading', {}, element('h2', {}, count(findings.length, 'finding')), element('span.muted', {}, 'As its sender reports them'));
  const node = (groups.length > 0 || totals.length > 0) && element('div.card', {}, heading, totals, groups.map(drawGroup));
  const step = (offset) => entries.length > 0 && go((Math.max(memory.finding, offset < 0 ? 0 : -1) + offset + entries.length) % entries.length);
  return { node, step };
}

/**
 * One step's totals, if its report has any.
 * @param {import('./api.js').Step} step
 * @param {number} index
 * @param {import('./api.js').Step[]} all
 */
function account({ tool, report }, index, all) {
  const tally = (numbers) => {
    const parts = Object.entries(numbers ?? {}).filter(([, number]) => Number.isInteger(number) && number > 0);
    return parts.slice(0, 6).map(([what, number]) => `${number} ${what.replaceAll('_', ' ')}`).join(', ');
  };
  const named = (name) => tally(report?.[name]) && `${name[0].toUpperCase()}${name.slice(1)}: ${tally(report[name])}.`;
  const node = typeof report?.node === 'string' && `Needs Node.js ${report.node}.`;
  const text = [tally(report) && `${tally(report)}.`, ...['files', 'requires', 'exports'].map(named), node].filter(Boolean).join(' ');
  return (text || all.length > 1) && element('p.entry', {}, all.length > 1 && `Step ${index + 1}, `, tool && [element('code', {}, tool), ' '], text);
}
