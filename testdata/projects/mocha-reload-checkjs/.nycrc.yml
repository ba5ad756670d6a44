all: true
include:
  - src/**/*.js
lines: 90
branches: 80
