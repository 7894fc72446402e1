# A tag such as v0.1.0 makes a draft release, with a binary, completions and the man page for each platform.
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
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --path . --root dist/kitroute --no-track
      - name: Pack
        run: |
          cd dist/kitroute
          mkdir -p completions man
          for shell in bash zsh fish powershell; do bin/kitroute completions "$shell" >"completions/kitroute.$shell"; done
          bin/kitroute man >man/kitroute.1
          cp ../../README.md ../../LICENSE .
          cd ..
          tar czf "kitroute-$GITHUB_REF_NAME-$(rustc --print host-tuple).tar.gz" kitroute
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum -- *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
