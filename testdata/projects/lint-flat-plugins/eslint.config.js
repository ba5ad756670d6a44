'use strict';

const js = require('@eslint/js');
const importPlugin = require('eslint-plugin-import');
const node = require('eslint-plugin-n');

module.exports = [
  { ignores: ['tools/scratch.js'] },
  js.configs.recommended,
  importPlugin.flatConfigs.recommended,
  node.configs['flat/recommended'],
  {
    rules: {
      strict: ['error', 'global'],
      'n/global-require': 'error',
    },
  },
  {
    files: ['tools/**/*.js'],
    rules: { 'no-unused-vars': 'off' },
  },
];
