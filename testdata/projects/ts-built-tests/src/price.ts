import { rate } from './rates';

export interface Price {
  amount: number;
  currency: string;
}

export function convert({ amount, currency }: Price): number {
  return amount * rate(currency);
}
