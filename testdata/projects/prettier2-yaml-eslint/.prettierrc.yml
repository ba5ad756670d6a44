bracketSpacing: false
overrides:
  - files: test/*
    options:
      printWidth: 60
      semi: false
