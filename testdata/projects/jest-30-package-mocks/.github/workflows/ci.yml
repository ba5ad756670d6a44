on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: yarn jest --ci
