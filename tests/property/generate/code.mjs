// Code is kept as a tree of lines, so that the shrinker can drop any branch and leave valid syntax.

/** @typedef {string | Group} Code */
/** @typedef {{ open: string, parts: Code[], close: string, separator: '' | ',' }} Group */

/** @type {(open: string, parts: Code[], close?: string) => Group} */
export const block = (open, parts, close = '}') => ({ open, parts, close, separator: '' });

/** @type {(open: string, parts: Code[], close: string) => Group} */
export const list = (open, parts, close) => ({ open, parts, close, separator: ',' });

/**
 * @param {Code} code
 * @param {string} indent
 * @returns {string[]}
 */
export function linesOf(code, indent) {
  if (typeof code === 'string') return [code];
  const inner = code.parts.flatMap((part, index) => {
    const lines = linesOf(part, indent);
    return index < code.parts.length - 1 ? lines.with(-1, lines.at(-1) + code.separator) : lines;
  });
  return [code.open, ...inner.map((line) => indent + line), code.close];
}
