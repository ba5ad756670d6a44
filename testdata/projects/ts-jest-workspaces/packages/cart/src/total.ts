import { format } from '@shop/money';

export const total = (prices: number[]): string => format(prices.reduce((sum, price) => sum + price, 0));
