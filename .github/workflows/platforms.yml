# Tests on each system, and builds the archive and the wheel that its users download.
name: platforms

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, ubuntu-22.04-arm, macos-14, windows-2022]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Test the Rust code
        run: cargo test --locked
      - name: Build the archive, and use it away from the checkout
        run: |
          archive=$(scripts/package)
          mkdir dist && cp "$archive" dist
          cd "$(mktemp -d)" && tar -xf - <"$archive"
          cd peace-*
          ./peace eval strong --against greedy --games 40
          if [[ $RUNNER_OS != Windows ]]; then ./peace train --out run --updates 2; fi
      - name: Build the wheel, and test it
        run: |
          python -m pip install maturin pytest
          maturin build --locked --release --out dist
          python -m pip install dist/*.whl
          pytest python/tests/test_{agents,gymnasium,pettingzoo,vector}.py
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist
