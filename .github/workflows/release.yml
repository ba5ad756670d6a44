# A tag such as v0.1.0 builds and tests the npm packages, and publishes them. A manual run only builds and tests.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      - name: Allow the user namespaces that bubblewrap needs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  pack:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: node deploy/npm/pack packed --platform "$PLATFORM" --for-registry
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y bubblewrap && sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the tarballs, and use them
        run: node --test tests/npm/platform.test.mjs
        env:
          REGRAFT_TARBALLS: packed
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          # The main package is the same everywhere, but Windows would drop its script's mode.
          path: |
            packed/regraft-${{ matrix.platform }}-*.tgz
            ${{ matrix.platform == 'linux-x64' && 'packed/regraft-[0-9]*.tgz' || '' }}
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [test, pack]
    runs-on: ubuntu-24.04
    environment: npm
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Check the version, and take checksums
        run: test -f "regraft-${GITHUB_REF_NAME#v}.tgz" && sha256sum -- *.tgz > SHA256SUMS
      # Each package must name this workflow as its trusted publisher.
      - name: Publish, the binaries first
        run: |
          for tarball in regraft-[a-z]*.tgz regraft-[0-9]*.tgz; do
            name=$(tar -xzOf "$tarball" package/package.json | jq -r .name)
            # An earlier attempt may have got this far.
            [ -n "$(npm view "$name@${GITHUB_REF_NAME#v}" version 2> /dev/null)" ] ||
              npm publish "./$tarball" --access public --provenance
          done
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *.tgz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
