// What a module does while it loads, between its requires.
import { block } from './code.mjs';
import { changes, read } from './uses.mjs';

/** @typedef {import('./bindings.mjs').Binding} Binding */
/** @typedef {import('./code.mjs').Code} Code */
/** @typedef {import('./scope.mjs').Scope} Scope */

// No setImmediate: it races with setTimeout.
const QUEUES = [
  ['setTimeout(() => {', '}, 0);'],
  ['process.nextTick(() => {', '});'],
  ['Promise.resolve().then(() => {', '});'],
  ['(async () => { await null;', '})();'],
  ["process.on('exit', () => {", '});'],
];

/**
 * @param {Scope} scope
 * @param {Binding[]} bindings Those that are set up by now.
 * @returns {Code[]}
 */
export function act(scope, bindings) {
  const { random, outline: { name } } = scope;
  const eager = bindings.filter(({ isLazy }) => !isLazy);
  const reads = (from, time) => (from.length > 0 ? [read(scope, random.pick(from), time)] : []);
  const possibleChanges = eager.flatMap((binding) => changes(scope, binding));
  const later = () => {
    const [open, close] = random.pick(QUEUES);
    return block(open, [scope.log(...reads(bindings, 'call'))], close);
  };
  const actions = [
    () => `${scope.keyword} ${scope.declare('seen')} = ${reads(eager, 'load')[0] ?? 1};`,
    ...scope.when('logging', [() => scope.log(), () => scope.log(...reads(eager, 'load'))]),
    ...scope.when('environment', [
      () => `${random.pick(['process.env.MODE', 'global.flag', 'globalThis.flag'])} = '${name}';`,
      () => random.pick([`process.env.MODE = process.env.MODE || '${name}';`, 'delete process.env.MODE;', 'process.exitCode = 3;']),
      () => scope.log(random.pick(['process.env.MODE', 'global.flag', 'typeof flag'])),
    ]),
    ...scope.when('queues', [later, later]),
    ...Array(possibleChanges.length > 0 ? 3 : 0).fill(() => random.pick(possibleChanges)),
  ];
  return random.repeat(0, 2, () => random.pick(actions)());
}
