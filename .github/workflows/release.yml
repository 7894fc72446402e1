# A tag such as v0.1.0 makes a draft release. Each platform gets an archive, a wheel and an npm package.
# Nothing goes to a package registry.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # packaging/npm/pack.mjs lists the same targets.
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      # On Linux this builds in a manylinux container, so the binary needs glibc 2.28 and not the runner's.
      - uses: PyO3/maturin-action@v1
        with:
          maturin-version: v1.17.3
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out wheels
      - name: Pack
        run: |
          binary=target/$TARGET/release/kitroute
          [ "$RUNNER_OS" != Windows ] || binary=$binary.exe
          packaging/pack "$binary" dist "$TARGET"
          cp wheels/*.whl dist
          test -f "dist/kitroute-$GITHUB_REF_NAME-$TARGET.tar.gz" || { echo "the tag is not Cargo.toml's version" >&2 && exit 1; }
      - if: runner.os == 'Linux'
        run: CARGO_TARGET_DIR=$RUNNER_TEMP tests/packages/run dist
      # Every platform packs the same launcher, and one is enough.
      - if: matrix.target != 'x86_64-unknown-linux-gnu'
        run: rm dist/kitroute-[0-9]*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: |
          sha256sum -- kitroute-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- kitroute-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
