// Node would give the program to its loader of ES modules, which does not know the hook.
const { runMain } = Module;
Module.runMain = (main = process.argv[1]) =>
  isCompiled(require.resolve(main)) ? Module._load(main, null, true) : runMain(main);
