GOLANGCI_LINT ?= golangci-lint
TSC ?= npx --yes --package typescript@7.1.2 tsc
FUZZTIME ?= 30s

.PHONY: dashboards build install test short lint fuzz ci clean

build:
	go build -o bin/ ./cmd/...

install:
	go install ./cmd/skilltail ./cmd/skilltail-hook ./cmd/skilltail-collect

dashboards:
	go generate ./dashboards/...

.PHONY: docs
docs:
	go test ./cmd/skilltail -run TestCommandReferenceIsCurrent -update

test:
	go test ./...

short:
	go test -short ./...

lint:
	$(GOLANGCI_LINT) run ./...
	$(TSC) -p tsconfig.json

# Go fuzzes one target at a time.
fuzz:
	@grep -ro --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' . | while IFS=': ' read -r file _ target; do \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x || exit; \
	done

ci:
	.ci/run

clean:
	rm -rf bin dist

.PHONY: image chart snapshot

IMAGE ?= skilltail

image:
	docker build -f deploy/Dockerfile -t $(IMAGE) --build-arg VERSION=$$(git describe --tags --always --dirty) .

chart:
	cp deploy/nats/nats.conf deploy/helm/skilltail/files/
	helm package deploy/helm/skilltail --destination dist

# Every release file, in dist/release. It publishes nothing.
snapshot:
	goreleaser release --snapshot --clean

PLUGIN_ID = skilltail-skilltail-datasource
PLUGIN_VERSION ?= 0.0.0
PLUGIN_PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
# Static, since Grafana's image has no glibc.
PLUGIN_BUILD ?= CGO_ENABLED=0 go build -trimpath -ldflags=-s

.PHONY: plugin plugin-frontend-test

plugin:
	rm -rf dist/$(PLUGIN_ID) dist/$(PLUGIN_ID)-$(PLUGIN_VERSION).zip
	mkdir -p dist/$(PLUGIN_ID)
	cp -R LICENSE dashboards/plugin/module.js dashboards/plugin/img dist/$(PLUGIN_ID)/
	cp docs/grafana.md dist/$(PLUGIN_ID)/README.md
	sed -e 's/%VERSION%/$(PLUGIN_VERSION)/' -e "s/%TODAY%/$$(date -u +%F)/" dashboards/plugin/plugin.json > dist/$(PLUGIN_ID)/plugin.json
	for platform in $(PLUGIN_PLATFORMS); do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		$(PLUGIN_BUILD) -o dist/$(PLUGIN_ID)/gpx_skilltail_$${GOOS}_$$GOARCH$$(go env GOEXE) ./cmd/skilltail-grafana || exit; \
	done
	cd dist && zip -qr $(PLUGIN_ID)-$(PLUGIN_VERSION).zip $(PLUGIN_ID)

# Not part of CI: it installs Grafana's npm packages twice over, which is large.
plugin-frontend-test:
	dashboards/plugin/test/run 11.6.0 18
	dashboards/plugin/test/run 13.2.2 19

# Not part of CI: it installs LangChain's npm packages. It works on a copy, to keep them from tsc.
.PHONY: deepagents-example
deepagents-example:
	go build -o bin/ ./cmd/skilltail
	cp -R examples/deepagents bin/
	npm install --prefix bin/deepagents
	bin/deepagents/run bin/skilltail

# The long form of the fault test: about ten minutes.
.PHONY: faults
faults:
	go test ./e2e/faults -v -timeout 60m -faults 1000

# The figures of docs/performance.md: about 40 minutes, and 20 GB of disk.
.PHONY: bench
bench:
	go test ./bench -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 2h $(BENCHFLAGS)

# The guard in the real agents, with a scripted model and no network. It needs Linux and Node.js 24.
LIVE_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/skilltail-live
.PHONY: live
live:
	go build -o bin/ ./cmd/skilltail ./cmd/skilltail-hook
	go test -tags live -count 1 -timeout 1h -v ./e2e/live -cache '$(LIVE_CACHE)' -programs '$(CURDIR)/bin' -agents '$(AGENTS)' $(LIVEFLAGS)
