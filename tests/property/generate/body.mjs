// One module's statements, in order.
import { act } from './actions.mjs';
import { bind, bindLocally } from './bindings.mjs';
import { block, list } from './code.mjs';
import { pickForm, reexport } from './exports.mjs';
import { MEMBERS, declareState } from './members.mjs';
import { read } from './uses.mjs';

/** @typedef {import('./bindings.mjs').Binding} Binding */
/** @typedef {import('./code.mjs').Code} Code */
/** @typedef {import('./scope.mjs').Scope} Scope */

/** @type {(scope: Scope, bindings: Binding[]) => Code[]} */
function describe(scope, bindings) {
  const code = [];
  const values = bindings.map((outer) => {
    if (!outer.isLazy || scope.random.chance(0.5)) return read(scope, outer, 'call');
    const inner = bindLocally(scope, outer);
    code.push(...inner.code);
    return read(scope, inner, 'call');
  });
  return [...code, list('return [', [`'${scope.outline.name}'`, ...values], "].join('/');")];
}

/** @type {(scope: Scope, form: import('./exports.mjs').Form, bindings: Binding[], isEarly: boolean) => Code[]} */
function writeExports(scope, form, bindings, isEarly) {
  const { random } = scope;
  const ready = isEarly ? [] : bindings.filter(({ isLazy }) => !isLazy);
  const context = {
    scope,
    self: form.self ?? 'module.exports',
    isLive: random.chance(0.5),
    loadTimeValue: () => (ready.length > 0 ? read(scope, random.pick(ready), 'load') : '10'),
    describe: () => describe(scope, bindings),
  };
  const entries = scope.outline.members.map((name) => ({ name, ...MEMBERS[name].define(context) }));
  return form.write(scope, entries, context.describe);
}

/**
 * The entry prints what it can reach, because a difference that is not printed goes unnoticed.
 * @type {(scope: Scope, bindings: Binding[]) => Code[]}
 */
function printResults(scope, bindings) {
  const logs = bindings.flatMap((binding) => scope.random.repeat(3, 5, () => scope.log(read(scope, binding, 'call'))));
  return scope.random.pick([
    logs,
    logs,
    logs,
    [block('function start() {', logs), 'if (require.main === module) start();'],
    [block('async function start() {', logs), 'start();'],
  ]);
}

/**
 * @param {Scope} scope
 * @returns {Code[]}
 */
export function writeBody(scope) {
  const { random, outline } = scope;
  const isEntry = outline.rank === 0;
  const form = outline.forwards || (isEntry && outline.members.length === 0) ? undefined : pickForm(scope);
  const state = form ? declareState(scope) : [];
  if (form?.declaresMembers) for (const name of outline.members) scope.declare(name);

  const bindings = outline.targets.map((target) => bind(scope, target));
  const isInterleaved = random.chance(0.6);
  const requires = bindings.flatMap(({ code }, index) => [...(isInterleaved ? act(scope, bindings.slice(0, index)) : []), ...code]);

  const isEarly = random.chance(scope.themes.has('cycles') ? 0.4 : 0.1);
  const exported = form ? [...state, ...writeExports(scope, form, bindings, isEarly)] : outline.forwards ? reexport(scope) : [];
  const rest = act(scope, bindings);
  const body = isEarly ? [...exported, ...requires, ...rest] : [...requires, ...rest, ...exported];
  if (isEntry) body.push(...printResults(scope, bindings));
  return random.chance(0.04) ? [block('(function () {', body, '}).call(this);')] : body;
}
