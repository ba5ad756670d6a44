// One rename or one move: done, checked, and undone.
import path from 'node:path';
import { run } from '../judge/shell.mjs';
import { passes } from '../judge/subjects.mjs';
import { compareReferences } from './differences.mjs';
import { Service } from './service.mjs';

/** The refusals that a name which nothing else has can get. */
const FAIR_REFUSALS = /is ambiguous|may be this symbol|is a member|is defined outside|uses "\w+" without naming it|can reach|takes the members by/;

/** `{a: a}` may come back as `{a}`. */
export const withShorthands = (/** @type {string | undefined} */ text) => text?.replace(/(?<![\w$])([\w$]+)\s*:\s*\1(?![\w$])/g, '$1');

/**
 * A move can erase a choice between spellings of one path. `../lib/a`, written in `lib`, is the shortest way from a sibling
 * of `lib`; and `.`, `./` and `./index` are all the same while that file has another name.
 * @param {string} file
 * @param {string} [text]
 */
const withPlainPaths = (file, text) =>
  text?.replace(/(?<=['"])\.\.?(\/[^'"\n]*)?(?=['"])/g, (way) => path.resolve('/', path.dirname(file), way.replace(/\/index$/, '')));

export class Rounds {
  /** @type {string[]} */
  failures = [];
  /** @type {string[]} */
  refusals = [];
  /** @type {Map<string, number>} */
  counts = new Map();

  /**
   * @param {import('./project.mjs').Project} project
   * @param {import('./subjects.mjs').Subject} subject
   */
  constructor(project, subject) {
    this.project = project;
    this.subject = subject;
    this.service = new Service(project);
    this.count('tsc errors before any change', this.service.recordErrors());
    if (subject.test) {
      this.expected = this.#passed();
      if (!this.expected) throw new Error('The tests do not pass before any change.');
      this.count('tests run in each round', this.expected);
    }
  }

  /** @param {string} what */
  count(what, amount = 1) {
    this.counts.set(what, (this.counts.get(what) ?? 0) + amount);
  }

  #passed() {
    const { scripts } = JSON.parse(this.project.read('package.json'));
    const result = run(scripts.test, this.project.root);
    return result.ok ? passes(this.subject, result) : 0;
  }

  /** @param {import('./targets.mjs').Target} target */
  references(target) {
    const { file, name, line } = target;
    const { result } = this.project.regraft('refs', file, name, '--line', String(line));
    const { shared, differences } = compareReferences(this.service, target, result.references);
    this.count('references that both list', shared);
    if (differences.length === 0) this.count('symbols with the very same references');
    for (const { place, reason } of differences) {
      if (reason) this.count(`differences: ${reason}`);
      else this.failures.push(`refs ${file} ${name} --line ${line}: ${place}`);
    }
  }

  /**
   * @param {import('./targets.mjs').Target} target
   * @param {string} newName
   * @returns {boolean} Whether it was done.
   */
  rename({ file, name, line }, newName) {
    const command = (/** @type {string[]} */ ...names) => ['rename', file, ...names, '--line', String(line)];
    return this.#round(command(name, newName), command(newName, name), (it) => it);
  }

  /** @param {{ from: string, to: string }} move */
  move({ from, to }) {
    const [old, now] = [from, to].map((it) => it.replace(/\.\w+$/, ''));
    return this.#round(['move', from, to], ['move', to, from], (file) => file.replace(now, old));
  }

  /**
   * @param {string[]} forth
   * @param {string[]} back
   * @param {(file: string) => string} origin
   */
  #round(forth, back, origin) {
    const { project, service } = this;
    const fail = (/** @type {string} */ why) => this.failures.push(`${forth.join(' ')}: ${why}`);
    const { refusal, result } = project.regraft(...forth);
    if (refusal) {
      const fair = FAIR_REFUSALS.exec(refusal);
      if (fair) this.refusals.push(refusal);
      else fail(refusal);
      return false;
    }
    project.apply(result.diff);
    this.count(`${forth[0]}s`);
    this.count(`files changed by ${forth[0]}s`, result.files.length);
    service.follow(project.changes());
    service.newErrors(origin).slice(0, 3).forEach(fail);
    if (this.expected && this.#passed() !== this.expected) fail(`tests fail; findings: ${result.findings.map((it) => it.code).join()}`);

    const reverse = project.regraft(...back);
    if (reverse.refusal) fail(`in reverse, ${reverse.refusal}`);
    else project.apply(reverse.result.diff);
    const left = reverse.refusal ? [] : [...project.changes()];
    const isSame = ([file, text]) => withShorthands(text) === withShorthands(project.original.get(file));
    const isRespelt = ([file, text]) => forth[0] === 'move' && withPlainPaths(file, text) === withPlainPaths(file, project.original.get(file));
    const lost = left.filter((change) => !isSame(change) && !isRespelt(change));
    if (lost.length > 0) fail(`not restored: ${lost.map(([file, text]) => `${file} ${firstDifference(project.original.get(file), text)}`).join(', ')}`);
    else if (!reverse.refusal) this.count(`restored ${left.length === 0 ? 'byte for byte' : `but for a ${left.every(isSame) ? 'shorthand' : 'spelling of a path'}`}`);
    project.restore();
    service.follow(new Map());
    return true;
  }
}

/**
 * @param {string} [before]
 * @param {string} [after]
 */
function firstDifference(before = '', after = '') {
  const [old, now] = [before.split('\n'), after.split('\n')];
  const line = old.findIndex((text, index) => text !== now[index]);
  return JSON.stringify([old[line], now[line]]);
}
