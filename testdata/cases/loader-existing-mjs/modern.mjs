import lib, { a } from './lib.js';
import * as ns from './lib.js';
export { b } from './lib.js';
export const out = [lib.a, a, ns.default.b, Object.keys(lib)];
