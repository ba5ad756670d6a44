const importX = require('eslint-plugin-import-x');
const node = require('eslint-plugin-n');
const sort = require('eslint-plugin-simple-import-sort');
const tseslint = require('typescript-eslint');

module.exports = tseslint.config(
  { ignores: ['dist', 'eslint.config.js'] },
  tseslint.configs.recommendedTypeChecked,
  {
    languageOptions: {
      parserOptions: {
        projectService: { allowDefaultProject: ['.prettierrc.js'] },
        tsconfigRootDir: __dirname,
      },
    },
  },
  {
    files: ['**/*.ts'],
    extends: [
      importX.flatConfigs.recommended,
      importX.flatConfigs.typescript,
      node.configs['flat/recommended-module'],
    ],
    plugins: { 'simple-import-sort': sort },
    rules: {
      '@typescript-eslint/consistent-type-exports': 'error',
      '@typescript-eslint/consistent-type-imports': 'error',
      'import-x/extensions': ['error', 'never'],
      'simple-import-sort/exports': 'error',
      'simple-import-sort/imports': 'error',
    },
    settings: { node: { tryExtensions: ['.js', '.ts'] } },
  },
);
