export function rate(currency: string): number {
  return currency === 'EUR' ? 2 : 1;
}
