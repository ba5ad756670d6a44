import assert from 'node:assert';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { test } from 'node:test';
import { tally, version } from '../src';

const snapshots = createRequire(resolve('test/x'))('./__snapshots__/tally.js');

test('counts', () => assert.deepEqual(tally(['a', 'a']), snapshots['counts 1']));
test('has a version', () => assert.equal(version, '1.2.3'));
