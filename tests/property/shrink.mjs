// Makes a failing program smaller, for as long as it still fails.

/** @typedef {import('./generate/code.mjs').Code} Code */
/** @typedef {import('./generate/program.mjs').Program} Program */

/** @type {(body: Code[], name: string) => Code[]} */
const withoutMentions = (body, name) => body.flatMap((code) => {
  const mentions = (text) => new RegExp(`(?<!')${name}`).test(text);
  if (typeof code === 'string') return mentions(code) ? [] : [code];
  return mentions(code.open + code.close) ? [] : [{ ...code, parts: withoutMentions(code.parts, name) }];
});

/**
 * These stay: without one, its assignment makes a global, and the failure may change its cause.
 * @param {Code} code
 */
const isBareDeclaration = (code) => typeof code === 'string' && /^(let|var) \w+;$/.test(code);

/**
 * Drops runs of statements, from the end because uses follow declarations; then works inside the rest.
 * @param {Code[]} body
 * @param {(body: Code[]) => boolean} attempt Keeps the body, if the program still fails with it.
 */
function shrinkBody(body, attempt) {
  const adopt = (candidate) => attempt(candidate) && Boolean((body = candidate));
  for (const size of body.length > 4 ? [4, 1] : [1]) {
    for (let end = body.length; end >= size; end -= size) {
      adopt(body.toSpliced(end - size, size, ...body.slice(end - size, end).filter(isBareDeclaration)));
    }
  }
  for (let index = body.length - 1; index >= 0; index--) {
    const group = body[index];
    if (typeof group === 'string') continue;
    if (!group.separator && adopt(body.toSpliced(index, 1, ...group.parts))) continue;
    shrinkBody(group.parts, (parts) => adopt(body.with(index, { ...group, parts })));
  }
}

/**
 * @param {Program} program
 * @param {(candidate: Program) => boolean} stillFails
 */
export function shrink(program, stillFails) {
  const tried = new Set([JSON.stringify(program)]);
  const attempt = (change) => {
    const candidate = { ...program, ...change };
    const key = JSON.stringify(candidate);
    const hasFile = (prefix) => candidate.modules.some(({ file }) => file.startsWith(prefix));
    if (tried.has(key) || !hasFile(candidate.only ?? '') || !hasFile(candidate.published ?? '')) return false;
    tried.add(key);
    return stillFails(candidate) && Boolean((program = candidate));
  };
  const attemptModule = (index, change) => attempt({ modules: program.modules.with(index, { ...program.modules[index], ...change }) });

  let before;
  do {
    before = program;
    for (const option of ['only', 'targetNode', 'published']) attempt({ [option]: undefined });
    if (program.published) attempt({ published: program.modules[0].file });
    for (const { name } of program.modules.slice(1).reverse()) {
      const others = program.modules.filter((module) => module.name !== name);
      attempt({ modules: others.map((module) => ({ ...module, body: withoutMentions(module.body, name) })) });
    }
    attempt({ modules: program.modules.map((module) => ({ ...module, habits: [] })) });
    for (const index of program.modules.keys()) {
      for (const habit of program.modules[index].habits) attemptModule(index, { habits: program.modules[index].habits.filter((other) => other !== habit) });
      shrinkBody(program.modules[index].body, (body) => attemptModule(index, { body }));
    }
  } while (program !== before);
  return program;
}
