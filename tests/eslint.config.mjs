// Run from the repository's root, which the patterns go by.
import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { 'no-empty': ['error', { allowEmptyCatch: true }], eqeqeq: 'error', 'prefer-const': 'error' } },
  { ignores: ['src/**'], languageOptions: { globals: globals.node } },
  { files: ['deploy/npm/pack'], languageOptions: { sourceType: 'commonjs' } },
  { files: ['src/**/page/*.js'], languageOptions: { globals: globals.browser } },
  {
    // The parts of one file, which the migration joins and writes.
    files: ['src/**/preload/*.js'],
    languageOptions: { sourceType: 'commonjs', globals: { ...globals.node, Module: false, isCompiled: false } },
    rules: { 'no-redeclare': ['error', { builtinGlobals: false }], 'no-unused-vars': ['error', { varsIgnorePattern: '^Module$' }] },
  },
];
