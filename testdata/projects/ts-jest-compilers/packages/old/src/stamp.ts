import { basename, dirname } from 'path';
import { now } from './clock';

export const stamp = (): string => `${basename(dirname(__dirname))} at ${now()}`;
