GOLANGCI_LINT ?= golangci-lint
TSC ?= npx --yes --package typescript@7.1.2 tsc
FUZZTIME ?= 30s

.PHONY: build install test lint fuzz ci clean

build:
	go build -o bin/ ./cmd/...

install:
	go install ./cmd/skilltail

test:
	go test ./...

lint:
	$(GOLANGCI_LINT) run ./...
	$(TSC) -p tsconfig.json

# Go fuzzes one target at a time.
fuzz:
	@grep -ro --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' . | while IFS=': ' read -r file _ target; do \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) || exit; \
	done

ci:
	.ci/run

clean:
	rm -rf bin dist
