// The requests that a subject gets. They depend on nothing but its files.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Random } from '../property/generate/random.mjs';

const MIGRATIONS = { migrate: [], 'esm-only': ['--esm-only'], 'node-18': ['--target-node', '18'] };
export const KINDS = [...Object.keys(MIGRATIONS), 'refs', 'rename', 'move'];

const SCRIPT = /\.(?:[cm]?[jt]s|[jt]sx)$/;
/** `function total`, `const total` and `exports.total =`. */
const DECLARATION = /(?:\b(?:function|class|const|let|var|interface|enum) +|\bexports\.(?=\w+ =))([A-Za-z_]\w*)/g;
const SCRIPTS_PER_REQUEST = 8;
const MOST_REQUESTS_OF_A_KIND = 4;

function scriptsIn(dir) {
  const listing = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: dir, encoding: 'utf8', maxBuffer: 1 << 28 });
  return listing.split('\0')
    .filter((file) => SCRIPT.test(file) && !file.includes('node_modules/') && fs.existsSync(path.join(dir, file)))
    .sort();
}

/** The arguments that name one of the declarations in `file`, if it has any. */
function pickSymbol(dir, file, random) {
  const text = fs.readFileSync(path.join(dir, file), 'utf8');
  const match = random.pick([...text.matchAll(DECLARATION)]);
  return match && ['--line', String(text.slice(0, match.index).split('\n').length), file, match[1]];
}

/** Moves a file to another depth, gives it another name, or renames its folder. */
function pickMove(file, random) {
  const { dir, base } = path.parse(file);
  const moves = [[file, path.join(dir, 'moved', base)], [file, path.join(dir, `moved-${base}`)]];
  if (dir) moves.push([dir, `${dir}-moved`]);
  return random.pick(moves);
}

function seededRequests(kind, dir, scripts) {
  const random = new Random(KINDS.indexOf(kind) + KINDS.length * scripts.join().length);
  const count = Math.min(Math.ceil(scripts.length / SCRIPTS_PER_REQUEST), MOST_REQUESTS_OF_A_KIND);
  return Array.from({ length: count }, () => random.pick(scripts)).flatMap((file) => {
    if (kind === 'move') return [[kind, ...pickMove(file, random)]];
    const symbol = pickSymbol(dir, file, random);
    if (!symbol) return [];
    return [kind === 'rename' ? [kind, ...symbol, `${symbol.at(-1)}Renamed`] : [kind, ...symbol]];
  });
}

/**
 * @param {import('./subjects.mjs').Checkout} checkout
 * @param {string[]} kinds
 * @returns {string[][]} The arguments of each.
 */
export function requestsFor({ dir, options = [] }, kinds) {
  let scripts;
  return kinds.flatMap((kind) => {
    const flags = MIGRATIONS[kind];
    if (!flags) return seededRequests(kind, dir, (scripts ??= scriptsIn(dir)));
    // A fixture may set the same flag itself.
    return options.includes(flags[0]) ? [] : [['migrate', ...options, ...flags]];
  });
}
