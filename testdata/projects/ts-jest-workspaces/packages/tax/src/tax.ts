import { format } from '@shop/money/dist/format';
import { rate } from './rates';

export const tax = (cents: number): number => cents * rate;

export const shown = (cents: number): string => format(tax(cents));
