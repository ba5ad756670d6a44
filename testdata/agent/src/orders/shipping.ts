const MAX_WEIGHT = 30;

export function shippingCost(weight: number, country: string): number {
  return Math.min(weight, MAX_WEIGHT) * 100;
}
