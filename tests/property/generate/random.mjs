/** Choices that depend on nothing but the seed, so that a seed names a program. */
export class Random {
  #state;

  /** @param {number} seed */
  constructor(seed) {
    this.#state = seed;
  }

  /** SplitMix32, because neighbouring seeds must give unrelated programs. */
  #fraction() {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  }

  /** @param {number} probability */
  chance(probability) {
    return this.#fraction() < probability;
  }

  /**
   * @param {number} min
   * @param {number} max Inclusive.
   */
  between(min, max) {
    return min + Math.floor(this.#fraction() * (max - min + 1));
  }

  /**
   * @template T
   * @param {T[]} items
   */
  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  /**
   * @template T
   * @param {T[]} items
   * @param {number} probability Of keeping each.
   */
  subset(items, probability) {
    return items.filter(() => this.chance(probability));
  }

  /**
   * @template T
   * @param {number} min
   * @param {number} max
   * @param {() => T} make
   */
  repeat(min, max, make) {
    return Array.from({ length: this.between(min, max) }, make);
  }
}
