// Colours one line of JavaScript, TypeScript or JSON, and marks what changed in it.
//
// A hunk starts anywhere in a file, so colours are a guess. None of them dims text.
import { element } from './dom.js';

const MAX_LINE_LENGTH = 2000;
const KEYWORDS = new Set(
  `abstract as async await break case catch class const continue declare default delete do else enum export extends
   false finally for from function if implements import in instanceof interface let namespace new null of private
   protected public readonly return satisfies static super switch this throw true try type typeof undefined var void
   while with yield`.split(/\s+/),
);
const TOKEN = new RegExp(
  [
    String.raw`(?<comment>(?<![\\:])//.*|/\*.*?(?:\*/|$)|^\s*\*(?: .*|/|$))`,
    String.raw`(?<string>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\x60(?:\\.|[^\x60\\])*\x60)`,
    String.raw`(?<number>\d[\w.]*)`,
    String.raw`(?<word>[\p{ID_Start}_$][\p{ID_Continue}$]*)`,
    String.raw`[ \t]+|.`,
  ].join('|'),
  'gsu',
);

/** @typedef {{ text: string, kind?: string, isChanged?: boolean }} Token */

/** @param {string} path */
export const isCode = (path) => /\.([cm]?[jt]sx?|jsonc?)$/.test(path);

/**
 * @param {string} line
 * @param {boolean} asCode
 * @returns {Token[]}
 */
export function tokenize(line, asCode) {
  if (line.length > MAX_LINE_LENGTH) return [{ text: line }];
  const words = (text, kind) => text.split(/([\p{L}\p{N}_$]+)/u).filter(Boolean).map((word) => ({ text: word, kind }));
  if (!asCode) return words(line);
  return [...line.matchAll(TOKEN)].flatMap(({ 0: text, groups, index }) => {
    if (groups.comment || groups.string) return words(text, groups.comment ? 'comment' : 'string');
    if (groups.word && line[index - 1] !== '.' && KEYWORDS.has(text)) return { text, kind: 'keyword' };
    if (groups.word && line[index + text.length] === '(') return { text, kind: 'call' };
    return { text, kind: groups.number && 'number' };
  });
}

/**
 * Marks the tokens outside the longest run, in order, that two lines share. Lines that have little
 * in common are left unmarked.
 * @param {Token[]} before
 * @param {Token[]} after
 */
export function markChanges(before, after) {
  if (before.length * after.length > 40_000) return;
  const shared = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      const asPair = before[i].text === after[j].text ? shared[i + 1][j + 1] + before[i].text.trim().length * 2 + 1 : 0;
      shared[i][j] = Math.max(asPair, shared[i + 1][j], shared[i][j + 1]);
    }
  }
  const length = (tokens) => tokens.reduce((sum, token) => sum + token.text.trim().length, 0);
  if (shared[0][0] < 0.8 * Math.max(length(before), length(after))) return;
  for (let i = 0, j = 0; i < before.length || j < after.length; ) {
    if (before[i]?.text === after[j]?.text) [i, j] = [i + 1, j + 1];
    else if (j === after.length || (i < before.length && shared[i + 1][j] >= shared[i][j + 1])) before[i++].isChanged = true;
    else after[j++].isChanged = true;
  }
}

/** @param {Token[]} tokens */
export function paint(tokens) {
  const runs = [];
  for (const { text, kind, isChanged } of tokens) {
    const tag = ['span', kind, isChanged && 'changed'].filter(Boolean).join('.');
    if (runs.at(-1)?.tag === tag) runs.at(-1).text += text;
    else runs.push({ tag, text });
  }
  return runs.map(({ tag, text }) => (tag === 'span' ? text : element(tag, {}, text)));
}
