import type { Good } from './goods.base';

export const goods: Good[] = ['tea'];
