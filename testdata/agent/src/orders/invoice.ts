import type { Cart } from '../cart.js';
import { formatPrice } from '../lib/index.js';

export function invoice(cart: Cart): string {
  console.debug('printing an invoice');
  return `${cart.owner} owes ${formatPrice(cart.total(), 'EUR')}`;
}
