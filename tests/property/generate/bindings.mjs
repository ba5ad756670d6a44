// The ways to require.
import { block, list } from './code.mjs';
import { MEMBERS } from './members.mjs';

/** @typedef {import('./code.mjs').Code} Code */
/** @typedef {import('./outline.mjs').Outline} Outline */
/** @typedef {import('./scope.mjs').Scope} Scope */
/**
 * @typedef {object} Binding How one module gets at another.
 * @property {Outline} target
 * @property {Code[]} code The statements that set it up.
 * @property {string} [whole] An expression for the target's exports.
 * @property {Record<string, string>} [picked] Otherwise, a variable for each of some members.
 * @property {boolean} [mayBeUnset]
 * @property {boolean} [isLazy] For use in functions only.
 */
/** @typedef {(scope: Scope, target: Outline, call: string) => Omit<Binding, 'target'>} Form */

/** @type {(write: (name: string, call: string, scope: Scope) => Code[], traits?: Partial<Binding>) => Form} */
const named = (write, traits) => (scope, target, call) => {
  const whole = scope.declare(target.name);
  return { code: write(whole, call, scope), whole, ...traits };
};

/** @type {(scope: Scope, target: Outline, renames: boolean) => [string, string][]} */
function pickNames(scope, target, renames) {
  const members = target.members.filter((name) => !MEMBERS[name].needsReceiver);
  return [...new Set([scope.random.pick(members), ...scope.random.subset(members, 0.5)])].map((member) => {
    const renamed = target.name + member[0].toUpperCase() + member.slice(1);
    return [member, renames ? scope.declare(renamed) : scope.declare(member, renamed)];
  });
}

/** @type {(renames: boolean) => Form} */
const destructured = (renames) => (scope, target, call) => {
  const names = pickNames(scope, target, renames);
  const pattern = names.map(([member, local]) =>
    (member === local ? local : `${member}: ${local}`) + (MEMBERS[member].kind === 'value' && scope.random.chance(0.1) ? " = 'default'" : ''));
  return { code: [list(`${scope.keyword} {`, pattern, `} = ${call};`)], picked: Object.fromEntries(names) };
};

/** @type {Form} */
const member = (scope, target, call) => {
  const names = pickNames(scope, target, false).slice(0, 2);
  return { code: names.map(([name, local]) => `${scope.keyword} ${local} = ${call}.${name};`), picked: Object.fromEntries(names) };
};

/** @type {Form} */
const wholeThenDestructured = (scope, target, call) => {
  const whole = scope.declare(target.name);
  const { code, picked } = destructured(false)(scope, target, whole);
  return { code: [`${scope.keyword} ${whole} = ${call};`, ...code], picked };
};

/** @type {Form} */
const cachedOnFirstUse = (scope, target, call) => {
  const [cache, load] = [scope.declare(`${target.name}Cache`), scope.declare(`${target.name}Load`)];
  return { code: [`var ${cache};`, block(`function ${load}() {`, [`return ${cache} || (${cache} = ${call});`])], whole: `${load}()` };
};

const whole = named((name, call, scope) => [`${scope.keyword} ${name} = ${call};`]);

/** @type {Form[]} */
const EAGER = [
  whole,
  whole,
  whole,
  whole,
  named((name, call, scope) => [`${scope.keyword} ${scope.declare('path')} = require('path'), ${name} = ${call}, ${scope.declare('retries')} = 3;`]),
  named((name, call, scope) => [`var ${scope.declare('before')} = process.env.MODE, ${name} = ${call};`]),
  named((name, call) => [`let ${name};`, `${name} = ${call};`]),
  (scope, target, call) => ({ code: [], whole: call }),
  (scope, target, call) => ({ code: [`${call};`], picked: {} }),
];

/** @type {Form[]} */
const BY_MEMBER = [destructured(false), destructured(false), destructured(false), destructured(true), member, wholeThenDestructured];

/** @type {Form[]} */
const LAZY = [cachedOnFirstUse, ...Array(3).fill((scope, target, call) => ({ code: [], whole: call, isLazy: true }))];

/** @type {Form[]} */
const CONDITIONAL = [
  named((name, call, scope) => [`const ${name} = ${scope.condition()} ? ${call} : null;`], { mayBeUnset: true }),
  named((name, call, scope) => [`let ${name};`, block(`if (${scope.condition()}) {`, [`${name} = ${call};`])], { mayBeUnset: true }),
  named((name, call, scope) => [`let ${name} = ${call};`, `if (${scope.condition()}) ${name} = null;`], { mayBeUnset: true }),
  named((name, call) => [`let ${name};`, block('try {', [`${name} = ${call};`], '} catch (error) {}')]),
  named((name, call) => [`let ${name};`, block('try {', [`${name} = require('./optional');`], `} catch (error) { ${name} = ${call}; }`)]),
  (scope, target, call) => ({ code: [`if (${scope.condition()}) ${call};`], picked: {} }),
];

/**
 * @param {Scope} scope
 * @param {Outline} target
 * @returns {Binding}
 */
export function bind(scope, target) {
  const forms = [...EAGER, ...(target.members.length > 0 ? BY_MEMBER : []), ...scope.when('lazy', LAZY), ...scope.when('conditions', CONDITIONAL)];
  const closesLoopLazily = target.rank < scope.outline.rank && scope.random.chance(0.3);
  return { target, ...scope.random.pick(closesLoopLazily ? LAZY : forms)(scope, target, scope.require(target)) };
}

/**
 * The same module, required again inside a function.
 * @param {Scope} scope
 * @param {Binding} binding
 * @returns {Binding}
 */
export function bindLocally(scope, { target }) {
  const form = scope.random.pick([whole, ...(target.members.length > 0 ? [destructured(true)] : [])]);
  return { target, ...form(scope, target, scope.require(target)) };
}
