on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: npx jest --ci
