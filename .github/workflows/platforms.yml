# Runs on real macOS and Windows what can run there without Dovecot. .ci/run covers Linux.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      CARGO_INCREMENTAL: 0
      # The TLS library's assembly comes ready for Windows, where the runner has no assembler.
      AWS_LC_SYS_PREBUILT_NASM: 1
      # An ad hoc signature.
      APPLE_SIGNING_IDENTITY: "-"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95

      - name: Build the package
        id: package
        run: scripts/package --debug

      - name: Install it, and try its programs
        run: scripts/package --smoke

      - name: Rust tests
        if: ${{ !cancelled() && steps.package.outcome == 'success' }}
        run: cargo test --locked --workspace --no-fail-fast
