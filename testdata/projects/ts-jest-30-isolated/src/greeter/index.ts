import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { currency } from '../currency';
import prices from '../prices.json';

const word = readFileSync(join(__dirname, '../../assets/greeting.txt'), 'utf8').trim();

export function greet(name: string): string {
  return `${word}, ${name}: ${prices.greeting} ${currency()}`;
}
