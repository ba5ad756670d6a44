import { readFileSync } from 'fs';
import path from 'path';

export function motto(): string {
  return readFileSync(path.join(__dirname, '../data/motto.txt'), 'utf8').trim();
}
