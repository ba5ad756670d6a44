// Some tools now load TypeScript with `import()`. Through `then`, that gives what `require` does.
const load = (url, context, next) => {
  if (!/\.tsx?$/.test(url)) return next(url, context);
  const source = `
    import { createRequire } from 'node:module';
    import { fileURLToPath } from 'node:url';
    const file = fileURLToPath(import.meta.url);
    export const then = (resolve) => resolve(createRequire(file)(file));`;
  return { format: 'module', source, shortCircuit: true };
};
if (require('node:worker_threads').isMainThread) {
  Module.register(`data:text/javascript,export const load = ${encodeURIComponent(load)}`);
}
