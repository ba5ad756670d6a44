import m from './index.js';
export const { a } = m;
