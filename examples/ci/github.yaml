# Copy to .github/workflows/hopwise.yaml. It needs no cluster credentials.
#
# Hopwise is built from source. Set the variables HOPWISE_REPOSITORY to the
# OWNER/NAME of your copy, and HOPWISE_REF to the commit that your agents run.
# If that copy is private, add the secret HOPWISE_TOKEN, which can read it.
name: Hopwise
on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: hopwise-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: fleet
    steps:
      - uses: actions/checkout@v4
        with:
          path: fleet
          fetch-depth: 0 # The review needs the merge base.
          persist-credentials: false
      - name: Check the variables
        if: vars.HOPWISE_REPOSITORY == ''
        run: |
          echo "::error::Set the variable HOPWISE_REPOSITORY to the repository that has Hopwise's source."
          exit 1
      - uses: actions/checkout@v4
        with:
          path: hopwise
          repository: ${{ vars.HOPWISE_REPOSITORY }}
          ref: ${{ vars.HOPWISE_REF }}
          token: ${{ secrets.HOPWISE_TOKEN || github.token }}
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: hopwise/go.mod
          cache-dependency-path: hopwise/go.sum
      - name: Build Hopwise
        id: build
        run: CGO_ENABLED=0 go -C ../hopwise install ./cmd/hopwise

      - name: Lint
        run: hopwise lint -o github

      - name: Review
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        env:
          BASE: ${{ github.base_ref }}
        shell: bash # With pipefail, so that a refusal fails the step.
        run: hopwise render --base "origin/$BASE" -o markdown | tee "$RUNNER_TEMP/review.md" >>"$GITHUB_STEP_SUMMARY"

      # A fork's token cannot comment. Its review is in the run's summary.
      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ -s "$RUNNER_TEMP/review.md" ]; then
            gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/review.md" --edit-last --create-if-none
          fi
