# Copy to .github/workflows/hopwise-promote.yaml. It needs no cluster credentials.
#
# Each hour it commits to the default branch what has soaked. It
# fails when an early cluster has, so that GitHub tells you.
#
# Set env as in github.yaml. If the default branch is protected, add the secret
# PROMOTE_TOKEN, which may push to it.
#
# To read the status repository over HTTPS, set HOPWISE_REPORTS_PASSWORD to a token
# that may read it. If it is not on GitHub, set the variable HOPWISE_REPORTS_URL to its server.
# Over SSH, set REPORTS_SSH_KEY and REPORTS_KNOWN_HOSTS.
name: Hopwise promote
on:
  schedule:
    - cron: "23 * * * *"
  workflow_dispatch:

env:
  HOPWISE_REPOSITORY: ${{ vars.HOPWISE_REPOSITORY || 'OWNER/NAME' }}
  HOPWISE_REF: ${{ vars.HOPWISE_REF || 'main' }}

permissions:
  contents: write

concurrency: hopwise-promote

jobs:
  promote:
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: fleet
    steps:
      - uses: actions/checkout@v4
        with:
          path: fleet
          fetch-depth: 0 # The history tells what a person has reverted.
          token: ${{ secrets.PROMOTE_TOKEN || github.token }}
      - name: Check the settings
        if: env.HOPWISE_REPOSITORY == 'OWNER/NAME'
        run: |
          echo "::error::In this workflow's env, set HOPWISE_REPOSITORY to the repository that has Hopwise's source."
          exit 1
      - uses: actions/checkout@v4
        with:
          path: hopwise
          repository: ${{ env.HOPWISE_REPOSITORY }}
          ref: ${{ env.HOPWISE_REF }}
          token: ${{ secrets.HOPWISE_TOKEN || github.token }}
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: hopwise/go.mod
          cache-dependency-path: hopwise/go.sum
      - name: Build Hopwise
        run: CGO_ENABLED=0 go -C ../hopwise install ./cmd/hopwise

      - name: Promote
        env:
          HOPWISE_REPORTS_PASSWORD: ${{ secrets.HOPWISE_REPORTS_PASSWORD }}
          HOPWISE_REPORTS_URL: ${{ vars.HOPWISE_REPORTS_URL || github.server_url }}
          REPORTS_SSH_KEY: ${{ secrets.REPORTS_SSH_KEY }}
          REPORTS_KNOWN_HOSTS: ${{ secrets.REPORTS_KNOWN_HOSTS }}
        shell: bash
        run: |
          work=$(mktemp -d)
          trap 'rm -rf "$work"' EXIT
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          mkdir "$work/.ssh"
          if [ -n "${REPORTS_SSH_KEY:-}" ]; then
            printf '%s\n' "$REPORTS_SSH_KEY" >"$work/.ssh/id_ed25519"
            printf '%s\n' "${REPORTS_KNOWN_HOSTS:?set it to what ssh-keyscan prints for the server}" >"$work/.ssh/known_hosts"
          fi

          # With 1, other products may still have been promoted. 3 means that it waits, which is no fault.
          status=0
          HOME=$work hopwise promote -o markdown | tee "$work/outcome" || status=$?
          git add --all # It may have copied files.
          if ! git diff --cached --quiet; then
            git commit --quiet --file "$work/outcome"
            # If the branch has moved, this fails, and the next run decides again from the new files.
            git push --quiet origin HEAD
          fi
          if [ "$status" -ne 3 ]; then exit "$status"; fi
