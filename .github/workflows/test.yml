# Each push is built and tested on all three systems.
name: Test

on: [push, pull_request]

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install
      - uses: Swatinem/rust-cache@v2
        with:
          cache-on-failure: true

      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - if: runner.os == 'Linux'
        name: Allow the namespaces that the real agents run in
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'Linux'
        run: make test

      - if: runner.os != 'Linux'
        run: npm ci --prefix ui && npm --prefix ui run build && npm --prefix ui test
      - if: runner.os != 'Linux'
        run: cargo build --locked --package recall-cli --package recall-app
      # Without CI, a test that needs the real agents or an S3 server is skipped.
      - if: runner.os != 'Linux'
        run: env -u CI cargo test --locked --workspace --exclude recall-embed --no-fail-fast
