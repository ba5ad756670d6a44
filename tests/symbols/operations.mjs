// Picks one operation of each kind in a project as it stands.
import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { pickMove, targetsOf } from './targets.mjs';

/**
 * @typedef {object} Operation
 * @property {string[]} forth
 * @property {string[]} [back] The command that undoes it.
 * @property {Record<string, string>} [planted] Text to append to files first.
 * @property {string} [gone] A name that no file may import afterwards.
 */

/** @param {ts.Node} node */
const descendants = (node) => [node, ...node.getChildren().flatMap(descendants)];
/** @param {ts.Node} node */
const hasModifier = (node, /** @type {ts.SyntaxKind} */ kind) => node.modifiers?.some((it) => it.kind === kind);
/** @param {ts.Node} node */
const lineOf = (node) => String(node.getSourceFile().getLineAndCharacterOfPosition(node.name.getStart()).line + 1);
/** @param {ts.Node} node */
const fileOf = (node) => node.getSourceFile().file;
/** @param {ts.Node} node */
const isOwned = (node) => (ts.isClassDeclaration(node.parent) || ts.isInterfaceDeclaration(node.parent)) && node.parent.name;
/** @param {ts.Node} node */
const symbolOf = (node, name = node.name.text) => (isOwned(node) ? `${node.parent.name.text}.${name}` : name);

/**
 * @param {import('./project.mjs').Project} project
 * @param {import('../property/generate/random.mjs').Random} random
 * @param {RegExp} sources
 * @returns {Record<string, (round: number) => Operation | undefined>}
 */
export function operations(project, random, sources) {
  const files = () => project.files().filter((file) => sources.test(file));
  const scripts = () => files().filter((file) => /\.([cm]?[jt]sx?|vue|svelte)$/.test(file));
  const modules = () => scripts().filter((file) => !/\.(d\.ts|vue|svelte)$/.test(file));

  /** A script, or a component's blocks. */
  const parse = (/** @type {string} */ file) => {
    const blank = (/** @type {string} */ text) => text.replace(/[^\n]/g, ' ');
    const text = fs.readFileSync(path.join(project.root, file), 'utf8');
    const code = /\.(vue|svelte)$/.test(file) ? text.replace(/(^|<\/script>)[^]*?(<script[^>]*>|$)/g, blank) : text;
    return Object.assign(ts.createSourceFile(file.replace(/\.(vue|svelte)$/, '.ts'), code, ts.ScriptTarget.Latest, true), { file });
  };
  const pickNamed = (/** @type {(node: ts.Node) => unknown} */ isWanted, from = scripts()) =>
    random.pick(from.map(parse).flatMap(descendants).filter((it) => it.name && ts.isIdentifier(it.name) && isWanted(it)));
  const isTopLevel = (/** @type {ts.Node} */ node) =>
    ts.isSourceFile(ts.isVariableDeclaration(node) ? node.parent.parent.parent : node.parent) && !ts.isModuleDeclaration(node);
  const tried = new Set();
  /** @returns {Operation | undefined} */
  const restyle = (/** @type {string} */ style, /** @type {RegExp} */ sign) => {
    const left = modules().filter((file) => !tried.has(style + file) && sign.test(project.read(file)));
    if (left.length === 0) return undefined;
    const file = random.pick(left);
    tried.add(style + file);
    return { forth: ['imports', style, file] };
  };

  return {
    renames(round) {
      const symbols = scripts().flatMap((file) => targetsOf(file, parse(file)));
      const { file, name, line } = random.pick(symbols.filter((it) => it.isTopLevel === (round % 3 > 0)));
      const command = (/** @type {string[]} */ ...names) => ['rename', file, ...names, '--line', String(line)];
      return { forth: command(name, `${name}No${round}`), back: command(`${name}No${round}`, name) };
    },

    moves(round) {
      const { from, to } = pickMove(random, files(), round);
      return { forth: ['move', from, to], back: ['move', to, from] };
    },

    members(round) {
      const node = pickNamed((it) => (ts.isClassElement(it) || ts.isTypeElement(it)) && isOwned(it));
      const [old, name] = [node.name.text, `${node.name.text}No${round}`];
      const command = (/** @type {string} */ from, /** @type {string} */ to) => ['rename', fileOf(node), symbolOf(node, from), to, '--line', lineOf(node)];
      return { forth: command(old, name), back: command(name, old) };
    },

    signatures(round) {
      const isPlain = (/** @type {ts.Node} */ it) => it.body && it.parameters.every(({ name }) => ts.isIdentifier(name));
      const node = pickNamed((it) => ((ts.isFunctionDeclaration(it) && isTopLevel(it)) || (ts.isMethodDeclaration(it) && isOwned(it))) && isPlain(it));
      const own = node.parameters.filter((it) => it.name.text !== 'this');
      const old = own.map((it) => (it.dotDotDotToken ? '...' : '') + it.name.text);
      const isRequired = (/** @type {ts.ParameterDeclaration} */ it) => it && !it.questionToken && !it.initializer && !it.dotDotDotToken;
      const lists = [[`first${round} = 0`, ...old]];
      if (!own.at(-1)?.dotDotDotToken) lists.push([...old, `last${round} = false`]);
      if (isRequired(own[0]) && isRequired(own[1])) lists.push(...Array(4).fill([old[1], old[0], ...old.slice(2)]));
      const command = (/** @type {string[]} */ list) => ['signature', fileOf(node), symbolOf(node), list.join(', ')];
      return { forth: command(random.pick(lists)), back: command(old) };
    },

    'symbol-moves'(round) {
      const node = pickNamed(isTopLevel, modules());
      const fresh = path.join(path.dirname(random.pick(modules())), `moved${round}${path.extname(fileOf(node))}`);
      const to = random.chance(0.6) ? fresh : random.pick(modules().filter((it) => it !== fileOf(node)));
      return { forth: ['move-symbol', fileOf(node), node.name.text, to, '--line', lineOf(node)] };
    },

    // Few projects have fifty unused things, so each round plants an import and a file.
    removals(round) {
      const [file, gone] = [random.pick(modules().filter((it) => /^export /m.test(project.read(it)))), `planted${round}`];
      const helper = path.join(path.dirname(file), gone + path.extname(file));
      const planted = { [file]: `import { ${gone} } from './${gone}.js';\n`, [helper]: `export const ${gone} = 1;\n` };
      return { forth: ['unused', '--remove'], planted, gone };
    },

    // The calls of a function or a class go to another name for it, which has to be imported.
    rewrites(round) {
      const isCallable = (/** @type {ts.Node} */ it) => ts.isFunctionDeclaration(it) || ts.isClassDeclaration(it);
      const node = pickNamed((it) => isCallable(it) && isTopLevel(it) && hasModifier(it, ts.SyntaxKind.ExportKeyword), modules());
      const [file, own, keyword] = [fileOf(node), node.name.text, ts.isClassDeclaration(node) ? 'new ' : ''];
      const [name, alias] = [project.read(file).match(new RegExp(`\\b${own}No\\d+(?= =)`, 'g'))?.at(-1) ?? own, `${own}No${round}`];
      const forth = ['rewrite', `${keyword}${name}($$$A)`, `${keyword}${alias}($$$A)`, '--symbol', `${file}#${name}`];
      return { forth, planted: { [file]: `export const ${alias} = ${own};\n` } };
    },

    imports: () => restyle('direct', /^export (\*|\{[^}]*\}) from/m) ?? restyle('named', /^export default /m),
  };
}
