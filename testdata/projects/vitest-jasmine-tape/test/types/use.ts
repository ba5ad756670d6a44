import till, { rate } from '../..';

export const sum: number = till.total(rate());
