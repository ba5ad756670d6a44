import { Cart } from './cart.js';
import greet from './greet.js';
import { formatPrice, slugify, truncate } from './lib/index.js';
import { invoice } from './orders/invoice.js';
import { shippingCost } from './orders/shipping.js';
import banner from './banner.js';

const cart = new Cart('Ada');
cart.addItem({ title: 'Green Tea', cents: 450 }, 2);
cart.addItem({ title: 'Oat Cake', cents: 300 }, 1);

console.log(banner(), greet(cart.owner, 'Hello'));
console.log(formatPrice(cart.total(), 'EUR'), slugify('Green Tea'), truncate('Oat Cake', 3));
console.log(invoice(cart), shippingCost(2, 'DE'), cart.has('Oat Cake'));
