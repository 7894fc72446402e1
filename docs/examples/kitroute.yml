# Goes in .github/workflows/. Set the repository variable KITROUTE_GIT to the address that you cloned
# kitroute from, and KITROUTE_REV to the full hash of the commit to pin.
name: kitroute
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      SOURCE: ${{ vars.KITROUTE_GIT }}
      REVISION: ${{ vars.KITROUTE_REV }}
    steps:
      - uses: actions/checkout@v4
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/kitroute
          key: kitroute-${{ runner.os }}-${{ env.REVISION }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$SOURCE" --rev "$REVISION" kitroute
      - run: kitroute check --format github
      - if: failure()
        run: kitroute check --format markdown >> "$GITHUB_STEP_SUMMARY" || true
