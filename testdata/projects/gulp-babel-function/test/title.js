import assert from 'assert';
import { title } from '../src';

it('raises each word', () => assert.equal(title('a b'), 'A B'));
