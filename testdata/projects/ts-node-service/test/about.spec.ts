import assert from 'assert';
import { name } from '@/about';

it('knows its name', () => {
  assert.strictEqual(name(), require('../package.json').name);
});
