// Run from the repository's root, which the patterns go by.
import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { 'no-empty': ['error', { allowEmptyCatch: true }], eqeqeq: 'error', 'prefer-const': 'error' } },
  { ignores: ['src/**'], languageOptions: { globals: globals.node } },
  { files: ['src/**/*.js'], languageOptions: { globals: globals.browser } },
];
