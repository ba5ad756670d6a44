import { readFileSync } from 'fs';
import path from 'path';

const { version } = require('../package.json');

export const banner = () => readFileSync(path.join(__dirname, '..', 'name.txt'), 'utf8').trim() + version;
