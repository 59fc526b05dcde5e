version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nolintlint
    - unconvert
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
