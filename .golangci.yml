version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - gosec
    - intrange
    - misspell
    - noctx
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gosec:
      excludes:
        - G104 # unchecked errors: errcheck reports them
        - G115 # integer conversions: it cannot see the bounds
        # Opening the files, running the programs and calling the server that the user names is the job.
        - G204
        - G304
        - G702
        - G703
        - G704
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    presets:
      - std-error-handling
    rules:
      # Tests make world-readable files, fake credentials and seeded random numbers on purpose.
      - path: _test\.go$
        linters: [gosec]
      # gosec's taint analysis reports a line in some runs and not in others.
      - text: is unused for linter "gosec"
        linters: [nolintlint]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
