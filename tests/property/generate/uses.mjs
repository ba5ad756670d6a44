// The ways to use what was required. Every read gives a primitive: functions, their names and whole
// objects may print differently after a correct migration.
import { MEMBERS } from './members.mjs';

/** @typedef {import('./bindings.mjs').Binding} Binding */
/** @typedef {import('./scope.mjs').Scope} Scope */

/** @type {(binding: Binding) => [string, string][]} */
const membersOf = ({ target, whole, picked }) =>
  picked ? Object.entries(picked) : target.members.map((name) => [name, `${whole}.${name}`]);

/** @type {(scope: Scope, kind: string, expression: string) => string} */
function evaluate(scope, kind, expression) {
  if (kind === 'function') return `${expression}('${scope.outline.name}')`;
  if (kind === 'class') return /^[\w.]+$/.test(expression) ? `new ${expression}().id()` : `new (${expression})().id()`;
  return kind === 'list' ? `${expression}.join()` : expression;
}

/**
 * An expression that reads or calls something of the target.
 * @param {Scope} scope
 * @param {Binding} binding
 * @param {'load' | 'call'} time
 */
export function read(scope, binding, time) {
  const { target, whole, mayBeUnset } = binding;
  const closesLoop = target.rank < scope.outline.rank;
  const use = (kind, expression, recurses) => {
    if (!closesLoop) return evaluate(scope, kind, expression);
    // Half-built exports may lack anything, and a call all the way round the loop would never end.
    if (kind === 'value') return expression === whole ? `typeof ${whole}` : expression;
    if (recurses) return `typeof ${expression}`;
    return time === 'call' && whole ? evaluate(scope, kind, expression) : `${expression} && ${evaluate(scope, kind, expression)}`;
  };
  const reads = membersOf(binding).map(([name, expression]) => use(MEMBERS[name].kind, expression, name === 'describe'));
  if (whole && target.shape !== 'object') reads.push(...Array(3).fill(use(target.shape, whole, true)));
  if (whole && target.shape === 'object') {
    reads.push(...scope.when('reflection', [
      `Object.keys(${whole}).join()`,
      `'limit' in ${whole}`,
      `${whole}.extra`,
      `${whole}[process.env.UNSET || 'label']`,
      `${whole} === ${scope.require(target)}`,
    ]), ...scope.when('patches', [`${whole}.extra`]));
  }
  if (reads.length === 0) return "'nothing'";
  return mayBeUnset ? `${whole} && ${scope.random.pick(reads)}` : scope.random.pick(reads);
}

/**
 * Statements that change the target, to pick from.
 * @param {Scope} scope
 * @param {Binding} binding
 * @returns {string[]}
 */
export function changes(scope, binding) {
  const { target, whole, mayBeUnset } = binding;
  const mark = `'by ${scope.outline.name}'`;
  const isLoaded = target.rank > scope.outline.rank;
  const statements = membersOf(binding).flatMap(([name, expression]) => {
    const { kind, isReadOnly } = MEMBERS[name];
    const calls = isLoaded && ['bump', 'add', 'setup', 'describe'].includes(name) ? [`${expression}(${mark});`] : [];
    if (isLoaded && kind === 'list') calls.push(`${expression}.push(${mark});`);
    if (!whole || isReadOnly) return calls;
    if (name === 'count') return scope.when('patches', [`${expression}++;`]);
    return [...calls, ...scope.when('patches', { value: [`${expression} = ${mark};`], function: [`${expression} = () => ${mark};`] }[kind] ?? [])];
  });
  if (whole && target.shape !== 'value') {
    statements.push(...scope.when('patches', [`${whole}.extra = ${mark};`, `Object.assign(${whole}, { label: ${mark} });`, `delete ${whole}.limit;`]));
  }
  return statements.map((statement) => (mayBeUnset ? `if (${whole}) ${statement}` : statement));
}
