# The quick tests on every system, and the checks of the source. `.ci/run` is the whole suite.
name: Test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: python installers/bootstrap.py test --quick
      - if: runner.os == 'Linux'
        run: |
          .venv/bin/ruff check
          .venv/bin/ruff format --check
          .venv/bin/mypy
          .venv/bin/lint-imports
