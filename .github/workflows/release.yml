name: Release

# A tag makes a draft release, for a person to publish. Run by hand on a branch, it only builds.
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  checks:
    uses: ./.github/workflows/scheduled.yml

  binaries:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: {python-version: "3.11"}
      # Made first, or it would belong to the root of the container in which Linux builds.
      - run: mkdir dist
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: 1.95.0
          manylinux: "2_28"
          args: --release --locked --out dist
      - run: bash .ci/archive dist/*.whl "$RUNNER_OS-$RUNNER_ARCH"
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.runner }}
          path: dist

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with: {rust-toolchain: 1.95.0, command: sdist, args: --out dist}
      - uses: actions/upload-artifact@v6
        with: {name: dist-source, path: dist}

  image:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: docker build --file deploy/Containerfile --tag touchpaper .
      - name: Tag the image with the version that it reports, and save it
        run: |
          version=$(docker run --rm touchpaper --version | cut -d ' ' -f 2)
          docker tag touchpaper "touchpaper:$version"
          mkdir dist
          docker save "touchpaper:$version" | gzip >"dist/touchpaper-image-$RUNNER_ARCH.tar.gz"
      - uses: actions/upload-artifact@v6
        with:
          name: dist-image-${{ matrix.runner }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [checks, binaries, sdist, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with: {pattern: dist-*, merge-multiple: true}
      - name: The tag is the version that was built
        run: ls "touchpaper-${GITHUB_REF_NAME#v}.tar.gz"
      - name: Checksums
        run: |
          sha256sum touchpaper-* >SHA256SUMS
          sha256sum --check SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes touchpaper-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
