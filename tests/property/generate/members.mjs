// What a module can export, apart from how it does so.

/** @typedef {import('./scope.mjs').Scope} Scope */
/** @typedef {import('./code.mjs').Code} Code */
/**
 * @typedef {object} Context
 * @property {Scope} scope
 * @property {string} self How the module names its own exports.
 * @property {boolean} isLive Whether the counter is a property of the exports, and not a variable.
 * @property {() => string} loadTimeValue
 * @property {() => Code[]} describe A function body that uses the module's dependencies.
 */
/** @typedef {{ value: string } | { body: Code[], isGetter?: boolean }} Definition */
/**
 * @typedef {object} Member
 * @property {'value' | 'list' | 'function' | 'class'} kind
 * @property {(context: Context) => Definition} define
 * @property {boolean} [needsReceiver]
 * @property {boolean} [isReadOnly]
 */

/** @param {Context} context */
const counter = ({ self, isLive }) => (isLive ? `${self}.count` : 'count');

/** @type {Record<string, Member>} */
export const MEMBERS = {
  label: { kind: 'value', define: ({ scope }) => ({ value: `'${scope.outline.name}'` }) },
  limit: { kind: 'value', define: ({ loadTimeValue }) => ({ value: loadTimeValue() }) },
  mode: { kind: 'value', define: ({ scope }) => ({ value: scope.random.pick(['process.env.MODE', 'global.flag', "process.env.MODE || 'none'"]) }) },
  count: { kind: 'value', define: ({ isLive }) => ({ value: isLive ? '0' : 'count' }) },
  current: { kind: 'value', isReadOnly: true, define: (context) => ({ body: [`return ${counter(context)};`], isGetter: true }) },
  items: { kind: 'list', define: () => ({ value: 'items' }) },
  Model: { kind: 'class', define: ({ scope }) => ({ value: `class { id() { return '${scope.outline.name} model'; } }` }) },
  format: { kind: 'function', define: () => ({ body: ["return '<' + input + '>';"] }) },
  bump: { kind: 'function', define: (context) => ({ body: [`${counter(context)}${context.scope.random.pick(['++', ' += 1'])};`, `return ${counter(context)};`] }) },
  add: { kind: 'function', define: () => ({ body: ['return items.push(input);'] }) },
  size: { kind: 'function', define: () => ({ body: ['return items.length;'] }) },
  setup: { kind: 'function', define: ({ scope }) => ({ body: [`${scope.random.pick(['process.env.MODE', 'global.flag'])} = input;`] }) },
  shout: { kind: 'function', define: ({ self }) => ({ body: [`return ${self}.label + '!';`] }) },
  title: { kind: 'function', needsReceiver: true, define: () => ({ body: ["return this.label + '?';"] }) },
  describe: { kind: 'function', define: ({ describe }) => ({ body: describe() }) },
};

/**
 * Declares the variables that the module's members share.
 * @param {Scope} scope
 * @returns {Code[]}
 */
export function declareState(scope) {
  const { members } = scope.outline;
  return [
    ...(members.includes('count') ? [`let ${scope.declare('count')} = 0;`] : []),
    ...(members.includes('add') ? [`${scope.keyword} ${scope.declare('items')} = [];`] : []),
  ];
}
