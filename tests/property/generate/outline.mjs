// The modules, their exports and who requires whom. This comes before any code, so that a module can
// use one that is written after it.

/** @typedef {import('./random.mjs').Random} Random */
/** @typedef {typeof THEMES[number]} Theme */
/** @typedef {'object' | 'function' | 'class' | 'value'} Shape What `module.exports` is. */
/**
 * @typedef {object} Outline
 * @property {number} rank A require of a lower rank closes a cycle.
 * @property {string} name
 * @property {string} file
 * @property {Shape} shape
 * @property {string[]} members Keys of `MEMBERS`.
 * @property {Outline[]} targets
 * @property {Outline} [forwards] The module that this one re-exports.
 */

// Each program has only some themes. With all of them at once, most files would stay CommonJS and
// the high rungs would go untested.
export const THEMES = /** @type {const} */ ([
  'logging', 'environment', 'queues', 'state', 'cycles', 'patches', 'lazy', 'conditions', 'reflection', 'receivers',
]);

export const LIBRARY = 'lib';

const NAMES = ['alpha', 'bravo', 'cargo', 'delta', 'ember'];

/** @type {(random: Random, themes: Set<Theme>) => string[]} */
function pickMembers(random, themes) {
  const groups = [['limit'], ['format'], ['Model']];
  if (themes.has('environment')) groups.push(['mode'], ['setup']);
  if (themes.has('state')) groups.push(['count', 'bump'], ['count', 'bump', 'current'], ['items', 'add'], ['add', 'size']);
  if (themes.has('patches')) groups.push(['shout']);
  if (themes.has('receivers')) groups.push(['title']);
  return [...new Set(['label', ...random.subset(groups, 0.4).flat(), 'describe'])];
}

/**
 * @param {Random} random
 * @param {Set<Theme>} themes
 * @returns {Outline[]} The entry first.
 */
export function outlineModules(random, themes) {
  /** @type {Outline[]} */
  const modules = [{ rank: 0, name: 'main', file: 'main.js', shape: 'object', members: [], targets: [] }];
  for (const name of NAMES.slice(0, random.between(2, NAMES.length))) {
    const shape = random.pick(['object', 'object', 'object', 'object', 'object', 'function', 'function', 'class', 'value']);
    const hasMembers = shape === 'object' || (shape !== 'value' && random.chance(0.5));
    const file = random.pick([`${name}.js`, `${name}.js`, `${LIBRARY}/${name}.js`, `${LIBRARY}/${name}.js`, `${name}/index.js`]);
    const outline = { rank: modules.length, name, file, shape, members: hasMembers ? pickMembers(random, themes) : [], targets: [] };
    for (const importer of new Set([random.pick(modules), ...random.subset(modules, 0.35)])) importer.targets.push(outline);
    modules.push(outline);
  }

  // From the last, so that a chain of re-exports ends up with the members at its end.
  for (const outline of modules.slice(1).reverse()) {
    if (outline.targets.length > 0 && random.chance(0.15)) {
      outline.forwards = outline.targets.pop();
      outline.shape = outline.forwards.shape;
      outline.members = outline.forwards.members;
    }
    if (themes.has('cycles')) outline.targets.push(...random.subset(modules.slice(1, outline.rank), 0.5));
  }
  if (themes.has('cycles') && random.chance(0.15)) {
    modules[0].members = pickMembers(random, themes);
    random.pick(modules.slice(1)).targets.push(modules[0]);
  }
  for (const { targets } of modules) if (random.chance(0.5)) targets.reverse();
  return modules;
}
