import {basename} from 'path';
import {a} from './letters';
import {b} from './letters.b';

process.stdout.write([a, b, basename(__dirname)].join(' '));
