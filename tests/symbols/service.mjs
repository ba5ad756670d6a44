// One TypeScript language service, which follows a project through its changes.
import path from 'node:path';
import ts from 'typescript';

export const isScript = (/** @type {string} */ file) => /\.[cm]?[jt]sx?$/.test(file);

export class Service {
  /** @type {Map<string, string | undefined>} */
  #changes = new Map();
  #version = 0;
  /** @type {Map<string, string[]>} */
  #originalErrors = new Map();

  /** @param {import('./project.mjs').Project} project */
  constructor(project) {
    const { root, original } = project;
    this.root = root;
    this.original = original;
    const own = (/** @type {string} */ file) => path.relative(root, file);
    this.service = ts.createLanguageService({
      ...ts.sys,
      useCaseSensitiveFileNames: () => true,
      getCurrentDirectory: () => root,
      getCompilationSettings: () => this.options,
      getDefaultLibFileName: ts.getDefaultLibFilePath,
      getProjectVersion: () => String(this.#version),
      getScriptFileNames: () => this.#files().map((file) => path.join(root, file)),
      getScriptVersion: (file) => (this.#changes.has(own(file)) ? String(this.#version) : 'original'),
      getScriptSnapshot: (file) => {
        const text = this.#text(own(file)) ?? ts.sys.readFile(file);
        return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
      },
    });
    this.follow(new Map());
  }

  /** @param {Map<string, string | undefined>} changes From the original, as they are on disk now. */
  follow(changes) {
    this.#changes = changes;
    this.#version += 1;
    const { config } = ts.readConfigFile(path.join(this.root, 'tsconfig.json'), ts.sys.readFile);
    const { options } = ts.parseJsonConfigFileContent(config, ts.sys, this.root);
    this.options = { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.CommonJS, ...options, allowJs: true, checkJs: true, types: [] };
  }

  #files() {
    const all = new Set([...this.original.keys(), ...this.#changes.keys()]);
    return [...all].filter((file) => isScript(file) && this.#text(file) !== undefined);
  }

  /** @param {string} file */
  #text(file) {
    return this.#changes.has(file) ? this.#changes.get(file) : this.original.get(file);
  }

  /** @param {string} file */
  source(file) {
    return this.service.getProgram().getSourceFile(path.join(this.root, file));
  }

  /**
   * @param {string} file
   * @returns {string[]} Each as a line and a code, which neither a rename nor a move changes.
   */
  errors(file) {
    const full = path.join(this.root, file);
    const found = [...this.service.getSyntacticDiagnostics(full), ...this.service.getSemanticDiagnostics(full)];
    // Only the first few unknown names get TS2552, which is TS2304 with a suggestion.
    return found.map(({ file: source, start, code }) => `${source.getLineAndCharacterOfPosition(start).line + 1}: TS${code === 2552 ? 2304 : code}`);
  }

  /** Call while the project is unchanged. */
  recordErrors() {
    for (const file of this.#files()) this.#originalErrors.set(file, this.errors(file));
    return [...this.#originalErrors.values()].flat().length;
  }

  /**
   * The errors that are new, in any file.
   * @param {(file: string) => string} origin The path that a file had.
   */
  newErrors(origin) {
    return this.#files().flatMap((file) => {
      const known = this.#originalErrors.get(origin(file)) ?? [];
      return this.errors(file).filter((error) => !known.includes(error)).map((error) => `${file}:${error}`);
    });
  }

  /**
   * @param {string} file
   * @param {number} offset
   * @returns {{ file: string, offset: number }[]} Those in the project's own files.
   */
  references(file, offset) {
    const groups = this.service.findReferences(path.join(this.root, file), offset) ?? [];
    return this.#own(groups.flatMap((group) => group.references));
  }

  /**
   * @param {string} file
   * @param {number} offset
   */
  definitions(file, offset) {
    return this.#own(this.service.getDefinitionAtPosition(path.join(this.root, file), offset) ?? []);
  }

  /** @param {readonly ts.DocumentSpan[]} spans */
  #own(spans) {
    const places = spans.map(({ fileName, textSpan }) => ({ file: path.relative(this.root, fileName), offset: textSpan.start }));
    return places.filter((place) => this.original.has(place.file));
  }
}
