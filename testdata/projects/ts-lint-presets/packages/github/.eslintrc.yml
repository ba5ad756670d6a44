root: true
env:
  node: true
extends:
  - plugin:github/recommended
  - plugin:github/typescript
