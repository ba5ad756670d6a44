// Turns a tree of code into text, with some of the habits that real files have.
import { linesOf } from './code.mjs';

/** @typedef {keyof typeof HABITS} Habit */

/** @type {(change: (line: string, index: number) => string) => (text: string) => string} */
const eachLine = (change) => (text) => text.split('\n').map((line, index) => line && change(line, index)).join('\n');

/** In the order in which they apply: line endings come last, because the others match `\n`. */
const HABITS = {
  strict: (text) => `'use strict';\n\n${text}`,
  noSemicolons: eachLine((line) => line.replace(/;$/, '').replace(/^(\s*)\(/, '$1;(')),
  innerComments: (text) => text.replaceAll(' = ', ' = /* is */ ').replaceAll('require(', 'require(/* from */ '),
  trailingComments: eachLine((line, index) => `${line} // note ${index}`),
  leadingComments: eachLine((line, index) => line.replace(/^\s*/, `$&/** Größe ${index} */\n$&`)),
  doubleQuotes: (text) => text.replaceAll("'", '"'),
  tabs: (text) => text.replaceAll('  ', '\t'),
  licence: (text) => `/*! Licence */\n${text}`,
  shebang: (text) => `#!/usr/bin/env node\n${text}`,
  noFinalNewline: (text) => text.trimEnd(),
  crlf: (text) => text.replaceAll('\n', '\r\n'),
};

/**
 * @param {import('./random.mjs').Random} random
 * @returns {Habit[]}
 */
export const pickHabits = (random) => Object.keys(HABITS).filter((habit) => random.chance(habit === 'strict' ? 0.5 : 0.15));

/**
 * @param {import('./code.mjs').Code[]} body
 * @param {Habit[]} habits
 */
export const render = (body, habits) =>
  habits.reduce((text, habit) => HABITS[habit](text), `${body.flatMap((code) => linesOf(code, '  ')).join('\n')}\n`);
