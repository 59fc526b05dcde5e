# Add to .gitlab-ci.yml. It needs no cluster credentials.
#
# Hopwise is built from source. Set the variables HOPWISE_REPOSITORY to the URL
# of your copy, and HOPWISE_REF to the commit that your agents run. To get the
# review as a comment, set REVIEW_TOKEN to a project token with the scope api.
hopwise:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # The review needs the merge base.
    CGO_ENABLED: "0"
  script:
    - git clone --quiet "${HOPWISE_REPOSITORY:?set it to the URL of the source of Hopwise}" /tmp/hopwise
    - git -C /tmp/hopwise checkout --quiet "${HOPWISE_REF:-HEAD}"
    - go -C /tmp/hopwise install ./cmd/hopwise
    - |
      status=0
      hopwise lint || status=1
      hopwise render --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" -o markdown >review.md || status=1
      if [ -n "$REVIEW_TOKEN" ] && [ -s review.md ]; then
        curl --fail --silent --show-error --output /dev/null \
          --header "PRIVATE-TOKEN: $REVIEW_TOKEN" --data-urlencode body@review.md \
          "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
      fi
      exit "$status"
  artifacts:
    when: always
    expose_as: Hopwise review
    paths: [review.md]
