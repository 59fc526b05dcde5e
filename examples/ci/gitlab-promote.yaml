# Add to .gitlab-ci.yml, and create an hourly pipeline schedule for the default
# branch, with the variable PROMOTE set to true. It needs no cluster credentials.
#
# It commits to the default branch what has soaked. It fails when
# an early cluster has, so that GitLab tells you.
#
# Set HOPWISE_REPOSITORY and HOPWISE_REF as for gitlab.yaml. Set PROMOTE_TOKEN,
# masked, to a project token with write_repository that may push to that branch.
#
# To read the status repository over HTTPS, set HOPWISE_REPORTS_PASSWORD to a token
# that may read it, and HOPWISE_REPORTS_URL to its server, as in https://git.example.com.
# Over SSH, set REPORTS_SSH_KEY and REPORTS_KNOWN_HOSTS.
hopwise-promote:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $PROMOTE == "true"
  resource_group: hopwise-promote
  variables:
    GIT_STRATEGY: none # The script makes a clone that can push.
    CGO_ENABLED: "0"
  before_script:
    - git clone --quiet "${HOPWISE_REPOSITORY:?set it to the URL of the source of Hopwise}" /tmp/hopwise
    - git -C /tmp/hopwise checkout --quiet "${HOPWISE_REF:-HEAD}"
    - go -C /tmp/hopwise install ./cmd/hopwise
  script:
    - |
      : "${PROMOTE_TOKEN:?set it to a token that can push to the default branch}"
      work=$(mktemp -d)
      trap 'rm -rf "$work"' EXIT
      # The history tells what a person has reverted.
      git clone --quiet --config user.name=Hopwise --config "user.email=hopwise-promote@noreply.$CI_SERVER_HOST" \
        --config "credential.$CI_SERVER_URL.helper="'!f() { echo username=hopwise; echo "password=$PROMOTE_TOKEN"; }; f' \
        "$CI_PROJECT_URL.git" "$work/fleet"
      cd "$work/fleet"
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
