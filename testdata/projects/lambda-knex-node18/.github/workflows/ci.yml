on: push
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        node: [12, 18, 20]
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - run: npm test
