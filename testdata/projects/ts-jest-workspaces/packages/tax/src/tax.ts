import { rate } from './rates';

export const tax = (cents: number): number => cents * rate;
