import { readFileSync } from 'fs';
import { join } from 'path';

export function name(): string {
  return JSON.parse(readFileSync(join(__dirname, '..', 'package.json'), 'utf8')).name;
}
