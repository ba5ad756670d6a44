// The ways to export.
import { block, list } from './code.mjs';

/** @typedef {import('./code.mjs').Code} Code */
/** @typedef {import('./scope.mjs').Scope} Scope */
/** @typedef {import('./members.mjs').Definition & { name: string }} Entry */
/**
 * @typedef {object} Form
 * @property {string} [self] How the module names its own exports, if not `module.exports`.
 * @property {boolean} [declaresMembers] Whether each member is a variable too.
 * @property {(scope: Scope, entries: Entry[], body: () => Code[]) => Code[]} write
 */

/** @type {(scope: Scope, entry: Entry) => boolean} */
const mayBeArrow = (scope, { name }) => name !== 'title' && scope.random.chance(0.4);

/** @type {(scope: Scope, owner: string, entries: Entry[]) => Code[]} */
const assign = (scope, owner, entries) => entries.map((entry) => {
  const { name, value, body, isGetter } = entry;
  if (isGetter) return block(`Object.defineProperty(${owner}, '${name}', { enumerable: true, get() {`, body, '} });');
  if (body) return block(`${owner}.${name} = ${mayBeArrow(scope, entry) ? '(input) =>' : 'function (input)'} {`, body, '};');
  const isOptional = name === 'limit' && scope.themes.has('conditions') && scope.random.chance(0.5);
  return `${isOptional ? `if (${scope.condition()}) ` : ''}${owner}.${name} = ${value};`;
});

/** @type {(scope: Scope, entries: Entry[]) => Code[]} */
const properties = (scope, entries) => entries.map((entry) => {
  const { name, value, body, isGetter } = entry;
  if (isGetter) return block(`get ${name}() {`, body);
  if (!body) return value === name ? name : `${name}: ${value}`;
  return block(mayBeArrow(scope, entry) ? `${name}: (input) => {` : `${name}${scope.random.pick(['', ': function '])}(input) {`, body);
});

/** @type {(entries: Entry[], prefix: string) => Code[]} */
const classMembers = (entries, prefix) => entries.map(({ name, value, body, isGetter }) =>
  body ? block(prefix + (isGetter ? `get ${name}() {` : `${name}(input) {`), body) : `${prefix}${name} = ${value};`);

/** @type {(write: (scope: Scope, entries: Entry[]) => Code[]) => Form} */
const declaredFirst = (write) => ({
  declaresMembers: true,
  write(scope, entries) {
    const needsVariable = ({ name, isGetter }) => !isGetter && name !== 'count' && name !== 'items';
    const declarations = entries.filter(needsVariable).map(({ name, value, body }) =>
      body ? block(`function ${name}(input) {`, body) : `${scope.keyword} ${name} = ${value};`);
    const exported = write(scope, entries.map((entry) => (needsVariable(entry) ? { name: entry.name, value: entry.name } : entry)));
    return [...declarations, ...exported];
  },
});

/** @type {(self: string, before?: Code[], after?: Code[]) => Form} */
const assigned = (self, before = [], after = []) => ({ self, write: (scope, entries) => [...before, ...assign(scope, self, entries), ...after] });

/** @type {(open: string, close?: string) => Form} */
const literal = (open, close = '};') => ({ write: (scope, entries) => [list(open, properties(scope, entries), close)] });

/** @type {(self: string, open: string, close: string, after?: Code[]) => Form} */
const callable = (self, open, close, after = []) => ({
  self,
  write: (scope, entries, body) => [block(open, body(), close), ...after, ...assign(scope, self, entries)],
});

/** @type {(open: string, close: string, after?: Code[]) => Form} */
const constructible = (open, close, after = []) => ({
  write: (scope, entries, body) => [block(open, [...classMembers(entries, 'static '), block('id(input) {', body())], close), ...after],
});

/** @type {Form[]} Most real modules have one of these. */
const PLAIN_OBJECTS = [
  assigned('exports'),
  assigned('module.exports'),
  literal('module.exports = {'),
  declaredFirst(literal('module.exports = {').write),
  declaredFirst(assigned('exports').write),
];

/** @type {Record<import('./outline.mjs').Shape, Form[]>} */
const FORMS = {
  object: [
    ...PLAIN_OBJECTS,
    ...PLAIN_OBJECTS,
    ...PLAIN_OBJECTS,
    { write: assigned('this').write },
    assigned('api', ['const api = exports;']),
    assigned('api', ['var api = module.exports = {};']),
    assigned('api', ['const api = {};'], ['module.exports = api;']),
    assigned('exports', ['exports = module.exports = {};']),
    literal('Object.assign(exports, {', '});'),
    literal('Object.assign(module.exports, {', '});'),
    literal('module.exports = Object.freeze({', '});'),
    { ...literal('module.exports = exports = {'), self: 'exports' },
    { self: 'api', write: (scope, entries) => [list('const api = {', properties(scope, entries), '};'), 'module.exports = api;'] },
    { write: (scope, entries) => [block('class Service {', classMembers(entries, '')), 'module.exports = new Service();'] },
    { write: (scope, [first, ...rest]) => [list('module.exports = {', properties(scope, [first]), '};'), ...assign(scope, 'module.exports', rest)] },
    declaredFirst((scope, entries) => [
      list(`if (${scope.condition()}) module.exports = {`, properties(scope, entries), '};'),
      list('else module.exports = {', properties(scope, entries.with(0, { name: 'label', value: "'other'" })), '};'),
    ]),
  ],
  function: [
    callable('module.exports', 'module.exports = function (input) {', '};'),
    callable('module.exports', 'module.exports = (input) => {', '};'),
    callable('exports', 'exports = module.exports = function run(input) {', '};'),
    callable('run', 'function run(input) {', '}', ['module.exports = run;']),
    callable('run', 'module.exports = run; function run(input) {', '}'),
    callable('run', 'const run = module.exports = (input) => {', '};'),
  ],
  class: [constructible('module.exports = class {', '};'), constructible('class Service {', '}', ['module.exports = Service;'])],
  value: [
    { write: (scope) => [`module.exports = '${scope.outline.name} ' + process.env.MODE;`] },
    { write: (scope) => [`module.exports = ${scope.condition()} ? 1 : null;`] },
    { write: () => ['let total = 1;', 'module.exports = total;', 'total += 1;'] },
  ],
};

/** @param {Scope} scope */
export const pickForm = (scope) => scope.random.pick(FORMS[scope.outline.shape]);

/**
 * @param {Scope} scope
 * @returns {Code[]}
 */
export function reexport(scope) {
  const { forwards, shape, members } = scope.outline;
  const call = scope.require(forwards);
  const whole = [[`module.exports = ${call};`], [`const inner = ${call};`, 'module.exports = inner;']];
  const copies = [
    [`module.exports = { ...${call}, label: '${scope.outline.name}' };`],
    [`Object.assign(exports, ${call});`],
    members.map((name) => `exports.${name} = ${call}.${name};`),
    [`const inner = ${call};`, list('module.exports = {', members.map((name) => `${name}: inner.${name}`), '};')],
  ];
  return scope.random.pick(shape === 'object' ? [...whole, ...copies] : whole);
}
