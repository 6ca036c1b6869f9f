# `make dist` runs this. It publishes nothing.
version: 2
project_name: stopgate

snapshot:
  version_template: "{{ .Env.VERSION }}"

before:
  hooks:
    - scripts/agents.sh {{ .Env.VERSION }}

builds:
  - &program
    id: stopgate
    binary: stopgate
    main: ./cmd/stopgate
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X stopgate/agent/event.Version={{ .Version }}"]
  - <<: *program
    id: stopgate-server
    binary: stopgate-server
    main: ./cmd/stopgate-server
    tags: [agents]

archives:
  - name_template: "stopgate_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - CHANGELOG*
      - LICENSE*
      - docs
      - .claude-plugin
      # The image, Compose and Helm need the source.
      - deploy/{plugin,managed,skill,systemd,prometheus,alertmanager,grafana}/**

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
