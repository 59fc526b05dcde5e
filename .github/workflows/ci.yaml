name: CI
on:
  pull_request:
  push: {branches: [main]}
permissions: {contents: read}
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # A test builds the released program from its commit.
          persist-credentials: false
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - uses: actions/cache@v4
        with:
          path: ~/.cache/hopwise
          key: sandbox-${{ runner.os }}-${{ hashFiles('test/tools/**') }}
      # Some tests need real products' releases, which this repository does not hold: see docs/development.md.
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.PRODUCTS_REPOSITORY }}
          path: inputs
          persist-credentials: false
      - run: mv inputs "$RUNNER_TEMP/inputs"
      - run: sudo apt-get update -qq
      # The real node needs root.
      - run: sudo --preserve-env env PATH="$PATH" HOME="$HOME" .ci/run
        env:
          HOPWISE_PRODUCTS: ${{ runner.temp }}/inputs/products
          HOPWISE_HEALTH: ${{ runner.temp }}/inputs/health
