root: true
env:
  node: true
extends:
  - eslint:recommended
  - plugin:markdown/recommended
plugins:
  - node
overrides:
  - files: '**/*.md'
    processor: 'markdown/markdown'
  - files: 'test/**/*.js'
    rules:
      node/no-unpublished-require: off
rules:
  comma-dangle: [error, always-multiline]
  no-underscore-dangle: error
  strict: [error, global]
  node/no-unpublished-import: error
  node/no-unpublished-require: error
  node/no-unsupported-features/es-syntax: error
  node/no-unsupported-features/node-builtins: error
