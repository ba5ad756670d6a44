import { hostname } from 'os';
import { motto } from './motto';

export const shout = (): string => `${hostname()}: ${motto().toUpperCase()}`;
