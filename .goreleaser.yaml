version: 2
project_name: skilltail
# The rest of dist/ belongs to `make plugin`.
dist: dist/release

builds:
  - &program
    id: skilltail
    main: ./cmd/skilltail
    binary: skilltail
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/skilltail/skilltail/cmd/internal/cli.releaseVersion=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: skilltail-hook
    main: ./cmd/skilltail-hook
    binary: skilltail-hook
  - <<: *program
    id: skilltail-collect
    main: ./cmd/skilltail-collect
    binary: skilltail-collect

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs]

# The packages hold the programs alone. Each user starts their own collector,
# with `skilltail service install`.
nfpms:
  - formats: [deb, rpm]
    description: Shows which copy of which Agent Skill a coding agent ran
    maintainer: skilltail
    license: Apache-2.0
    contents:
      - src: LICENSE
        dst: /usr/share/doc/skilltail/copyright

checksum:
  name_template: checksums.txt

release:
  github: {owner: skilltail, name: skilltail}
  draft: true
