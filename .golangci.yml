version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - nolintlint
    - revive
    - unconvert
    - usetesting
  exclusions:
    generated: strict
    presets:
      - std-error-handling
    rules:
      # These functions are copied into generated packages, and called there.
      - path: emit/internal/verbatim/
        linters: [unused]
      # Version 2.12 does not see that generic methods are called through an interface.
      - path: internal/training/engine/(dropout|excerpt|local|stream)\.go
        linters: [unused]

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/nngen-go/nngen

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
