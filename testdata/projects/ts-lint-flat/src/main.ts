import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { sum } from 'lodash';
import first from 'lodash/first';
import ms from 'ms';

import { goods } from '@/goods';
import { name } from '@/shop';
import { size } from '@/shop.size';

function version(): string {
  const text = readFileSync(join(__dirname, '..', 'package.json'), 'utf8');
  return (JSON.parse(text) as { version: string }).version;
}

if (require.main === module) {
  console.log(name, sum([size, size]), first(goods), version(), ms('1s'));
}
