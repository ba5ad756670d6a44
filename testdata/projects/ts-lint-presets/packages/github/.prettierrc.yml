bracketSpacing: false
semi: false
singleQuote: true
