name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v3
      - run: rustup toolchain install 1.95.0 --profile default && rustup default 1.95.0
      # kubelet and the API server run in network namespaces, which only root can make.
      - run: sudo env "PATH=$PATH" "HOME=$HOME" bash .ci/run
