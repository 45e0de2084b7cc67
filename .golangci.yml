version: "2"
run:
  build-tags: [live, tuning]
  timeout: 15m
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    # The layers of docs/architecture.md. Each may import, of this module, only what it allows.
    depguard:
      rules:
        schema:
          list-mode: lax
          files: ["**/schema/*.go", "!$test"]
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "the events depend on nothing of ours"}
        base:
          list-mode: lax
          files: ["**/internal/base/**", "**/internal/sample/**", "!$test"]
          allow:
            - github.com/skilltail/skilltail/internal/base
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "base is a leaf"}
        agent:
          list-mode: lax
          files: ["**/internal/agent/**", "!$test"]
          allow:
            - github.com/skilltail/skilltail/internal/base
            - github.com/skilltail/skilltail/schema
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "the agents' contract is a leaf"}
        instrument:
          list-mode: lax
          files: ["**/internal/instrument/**", "!$test"]
          allow:
            - github.com/skilltail/skilltail/schema
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "instruments know only the events"}
        health:
          list-mode: lax
          files: ["**/internal/health/**", "!$test"]
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "health is a leaf"}
        bus:
          list-mode: lax
          files: ["**/internal/bus/**", "!$test"]
          allow:
            - github.com/skilltail/skilltail/internal/base
            - github.com/skilltail/skilltail/internal/bus
            - github.com/skilltail/skilltail/internal/instrument
            - github.com/skilltail/skilltail/schema
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "both ends use the bus, so it knows neither"}
        agents:
          list-mode: lax
          files: ["**/parser/internal/**", "!$test"]
          allow:
            - github.com/skilltail/skilltail/internal/agent
            - github.com/skilltail/skilltail/internal/base
            - github.com/skilltail/skilltail/parser/internal
            - github.com/skilltail/skilltail/schema
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "an agent's package parses, and never judges"}
        registry:
          list-mode: lax
          files: ["**/parser/agents/**", "!$test"]
          allow:
            - github.com/skilltail/skilltail/internal/agent
            - github.com/skilltail/skilltail/internal/base
            - github.com/skilltail/skilltail/parser/internal
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "the registry only lists the agents"}
        judge:
          list-mode: lax
          files: ["**/internal/judge/**", "!$test"]
          allow:
            - github.com/skilltail/skilltail/internal/agent
            - github.com/skilltail/skilltail/internal/base
            - github.com/skilltail/skilltail/internal/judge
            - github.com/skilltail/skilltail/schema
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "judging knows no particular agent, transport or dashboard"}
        parser:
          list-mode: lax
          files: ["**/parser/*.go", "!$test"]
          allow:
            - github.com/skilltail/skilltail/internal/agent
            - github.com/skilltail/skilltail/internal/base
            - github.com/skilltail/skilltail/internal/judge
            - github.com/skilltail/skilltail/parser/agents
            - github.com/skilltail/skilltail/schema
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "the parser knows no transport or dashboard"}
        collector:
          list-mode: lax
          files: ["**/collector/**", "!$test"]
          allow:
            - github.com/skilltail/skilltail/collector/internal
            - github.com/skilltail/skilltail/internal/agent
            - github.com/skilltail/skilltail/internal/base
            - github.com/skilltail/skilltail/internal/bus
            - github.com/skilltail/skilltail/internal/instrument
            - github.com/skilltail/skilltail/internal/judge
            - github.com/skilltail/skilltail/parser/agents
            - github.com/skilltail/skilltail/schema
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "a laptop's code knows nothing of the centre"}
        catalog:
          list-mode: lax
          files: ["**/internal/centre/catalog/**", "!$test"]
          allow:
            - github.com/skilltail/skilltail/internal/base
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "the catalogue is only queries"}
        centre:
          list-mode: lax
          files: ["**/internal/centre/**", "!$test"]
          allow:
            - github.com/skilltail/skilltail/internal/base
            - github.com/skilltail/skilltail/internal/bus
            - github.com/skilltail/skilltail/internal/centre
            - github.com/skilltail/skilltail/internal/health
            - github.com/skilltail/skilltail/internal/instrument
            - github.com/skilltail/skilltail/schema
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "the centre stores and aggregates, and never judges"}
        dashboards:
          list-mode: lax
          files: ["**/dashboards/**", "!$test"]
          allow:
            - github.com/skilltail/skilltail/dashboards
            - github.com/skilltail/skilltail/internal/base
            - github.com/skilltail/skilltail/internal/centre/catalog
            - github.com/skilltail/skilltail/internal/centre/store
            - github.com/skilltail/skilltail/schema
          deny:
            - {pkg: github.com/skilltail/skilltail, desc: "dashboards show the catalogue"}
        session-does-no-io:
          list-mode: lax
          files: ["**/internal/judge/session/*.go", "!$test"]
          deny:
            - {pkg: os, desc: "ask the World"}
            - {pkg: net, desc: "ask the World"}
            - {pkg: github.com/skilltail/skilltail/internal/base/disk, desc: "ask the World"}
            - {pkg: github.com/skilltail/skilltail/internal/judge/guardlog, desc: "it locks and writes files"}
        hook-starts-fast:
          list-mode: lax
          files: ["**/cmd/skilltail-hook/**", "**/cmd/internal/guard/**", "!$test"]
          deny:
            - {pkg: github.com/skilltail/skilltail/collector, desc: "an agent waits for the hook on every tool call"}
            - {pkg: github.com/skilltail/skilltail/dashboards, desc: "an agent waits for the hook on every tool call"}
            - {pkg: github.com/skilltail/skilltail/internal/bus, desc: "an agent waits for the hook on every tool call"}
            - {pkg: github.com/skilltail/skilltail/internal/centre, desc: "an agent waits for the hook on every tool call"}
        clickhouse:
          list-mode: lax
          files: ["$all", "!$test", "!**/internal/centre/store/**", "!**/internal/centre/embedded/**"]
          deny:
            - {pkg: github.com/ClickHouse/clickhouse-go, desc: "go through internal/centre/store"}
        nats-server:
          list-mode: lax
          files: ["$all", "!$test", "!**/internal/centre/embedded/**", "!**/internal/testkit/fleettest/**"]
          deny:
            - {pkg: github.com/nats-io/nats-server, desc: "go through internal/centre/embedded"}
        grafana:
          list-mode: lax
          files: ["$all", "!$test", "!**/dashboards/plugin/**", "!**/dashboards/internal/**"]
          deny:
            - {pkg: github.com/grafana, desc: "only the plugin and the generator link Grafana's SDKs"}
        bbolt:
          list-mode: lax
          files: ["$all", "!$test", "!**/collector/**"]
          deny:
            - {pkg: go.etcd.io/bbolt, desc: "only the collector opens its state"}
        testkit:
          list-mode: lax
          files: ["$all", "!$test", "!**/bench/**", "!**/internal/testkit/**"]
          deny:
            - {pkg: github.com/skilltail/skilltail/internal/testkit, desc: "test kits are for tests"}
    misspell:
      ignore-rules:
        - artefact
    nolintlint:
      require-explanation: true
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
