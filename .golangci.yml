version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - sqlclosecheck
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    rules:
      # Kubernetes 1.34 still serves Endpoints, and so must a simulation of it.
      - linters: [staticcheck]
        text: "SA1019: v1.Endpoint"
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
