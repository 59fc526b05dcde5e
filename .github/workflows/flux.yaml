name: Flux
on:
  schedule: [{cron: "17 3 * * 1"}]
  workflow_dispatch:
permissions: {contents: read}
jobs:
  leave-flux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - uses: actions/cache@v4
        with:
          path: ~/.cache/hopwise
          key: flux-${{ runner.os }}-${{ hashFiles('test/tools/**') }}
      - run: sudo apt-get update -qq
      - run: make test-flux
