export CGO_ENABLED = 0

# The sandbox's Kubernetes, if not the default: make test KUBERNETES=1.33.4
KUBERNETES ?= $(HOPWISE_KUBERNETES)
export HOPWISE_KUBERNETES := $(KUBERNETES)

# More flags for go test: make test TESTFLAGS='-run Resume -v'
TESTFLAGS ?=

.PHONY: help build test test-unit test-faults sandbox demo generate lint tools

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-12s %s\n", $$1, $$2}' Makefile

build: ## Build bin/hopwise
	go build -o bin/hopwise ./cmd/hopwise

test: tools ## Run every test, end-to-end ones included
	go test ./... -timeout 40m $(TESTFLAGS)

test-unit: ## Run the tests that need no sandbox
	go test ./pkg/... ./cmd/... $(TESTFLAGS)

test-faults: tools ## Cut an upgrade short at each of its writes
	go test ./test/faults -timeout 80m $(TESTFLAGS) -all-cuts

sandbox: tools ## Keep a local control plane up until Ctrl-C
	@go build -o bin/sandbox ./test/cmd/sandbox
	@bin/sandbox

demo: tools ## Watch one commit take a product through two hops
	@go run ./test/cmd/demo

generate: ## Write the CRD from the types in pkg/api
	@mkdir -p bin
	tools=$$(test/tools/install controller-gen) && \
		"$$tools/controller-gen" crd paths=./pkg/api output:crd:stdout >bin/installations.yaml
	mv bin/installations.yaml pkg/internal/state/installations.yaml

lint: ## Run gofmt, go vet and golangci-lint
	@files=$$(gofmt -l .) && test -z "$$files" || { echo "run gofmt -w on:" $$files; exit 1; }
	go vet ./...
	golangci-lint run

tools: ## Fetch or build the sandbox's programs, once
	@test/tools/install sandbox >/dev/null
