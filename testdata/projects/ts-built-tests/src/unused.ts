export function round(amount: number): number {
  if (amount < 10) {
    return Math.round(amount / 1) * 1;
  }
  if (amount < 100) {
    return Math.round(amount / 10) * 10;
  }
  if (amount < 1000) {
    return Math.round(amount / 100) * 100;
  }
  return amount;
}
