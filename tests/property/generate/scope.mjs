import path from 'node:path/posix';

/** @typedef {import('./outline.mjs').Outline} Outline */
/** @typedef {import('./outline.mjs').Theme} Theme */

/** What the generator knows while it writes one module. */
export class Scope {
  #names = new Set();
  #logs = 0;

  /**
   * @param {import('./random.mjs').Random} random
   * @param {Set<Theme>} themes
   * @param {Outline} outline
   */
  constructor(random, themes, outline) {
    this.random = random;
    this.themes = themes;
    this.outline = outline;
    this.keyword = random.pick(['const', 'const', 'const', 'var', 'let']);
  }

  /**
   * Declares the first of the names that is free, or else a numbered one.
   * @param {...string} names
   */
  declare(...names) {
    let name = names.find((candidate) => !this.#names.has(candidate));
    for (let number = 2; !name || this.#names.has(name); number++) name = names.at(-1) + number;
    this.#names.add(name);
    return name;
  }

  /**
   * The items, if the program has the theme.
   * @template T
   * @param {Theme} theme
   * @param {T[]} items
   */
  when(theme, items) {
    return this.themes.has(theme) ? items : [];
  }

  /** @param {...string} values */
  log(...values) {
    return `console.log(${[`'${this.outline.name} ${++this.#logs}'`, ...values].join(', ')});`;
  }

  /** A test that only running the program can decide. */
  condition() {
    return this.random.pick(['process.env.MODE', '!process.env.MODE', '!process.env.UNSET', 'process.argv.length > 2']);
  }

  /** @param {Outline} target */
  require(target) {
    const relative = path.relative(path.dirname(this.outline.file), target.file);
    const specifier = relative.startsWith('.') ? relative : `./${relative}`;
    return `require('${this.random.chance(0.25) ? specifier : specifier.replace(/(\/index)?\.js$/, '')}')`;
  }
}
