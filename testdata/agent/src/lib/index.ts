export { formatPrice } from './money.js';
export { slugify, truncate } from './text.js';
