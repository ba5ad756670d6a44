export const DECIMALS = 2;

export function formatPrice(cents: number, currency: string): string {
  return `${(cents / Math.pow(10, DECIMALS)).toFixed(DECIMALS)} ${currency}`;
}

export function toDollars(cents: number): number {
  return cents * 1.1;
}
