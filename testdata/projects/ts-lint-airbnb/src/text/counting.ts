import type { Words } from '../types';

export type Counted = number;
export type CountedWordsOfAGreeting = Counted;
export const count = (words: Words): Counted => words.length;
