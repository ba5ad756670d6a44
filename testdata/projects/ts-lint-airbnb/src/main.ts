import { readFileSync } from 'fs';
import path from 'path';

import { count } from './text';
import { trim } from './text-trim';
import { extensionOfTheGreeting } from './words/where-the-greeting-is-kept-now';

import type { Greeting } from './types';

// eslint-disable-next-line @typescript-eslint/no-var-requires
const os = require('os');

const file: string = path.join(__dirname, '..', 'assets', 'greeting' as string);
const greeting: Greeting = trim(
  readFileSync(file + extensionOfTheGreeting, 'utf8'),
);
process.stdout.write(
  `${greeting} ${count(['a', 'b', 'c'])} ${extensionOfTheGreeting}${os.EOL}`,
);
