name: Scheduled

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
  workflow_call:

permissions:
  contents: read

jobs:
  slow-checks:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 0}
      - uses: actions/setup-python@v6
        with: {python-version: "3.11"}
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: bash .ci/release
      - uses: actions/upload-artifact@v6
        if: failure()
        with: {name: fuzz-artifacts, path: fuzz/artifacts, if-no-files-found: ignore}

  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: ./
        with: {args: examples/node.yaml, base: HEAD, diff-args: examples}
