export CGO_ENABLED = 0

# The sandbox's Kubernetes, if not the default: make test KUBERNETES=1.33.4
KUBERNETES ?= $(HOPWISE_KUBERNETES)
export HOPWISE_KUBERNETES := $(KUBERNETES)

# More flags for go test: make test TESTFLAGS='-run Resume -v'
TESTFLAGS ?=

.PHONY: help build image dist test test-unit test-builds test-products test-agent test-faults test-real test-flux soak bench sandbox demo generate lint tools programs

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-14s %s\n", $$1, $$2}' Makefile

build: ## Build bin/hopwise
	go build -o bin/hopwise ./cmd/hopwise

# For image and dist; docs/install.md has the rest: make image PLATFORMS=linux/arm64 PUSH=registry.example.com/hopwise
OUT = dist
TRIMPATH = true
PLAIN_HTTP = false
PUSH =
DIST = go run ./cmd/internal/dist -out '$(OUT)' -platforms '$(PLATFORMS)' -trimpath=$(TRIMPATH)

image: PLATFORMS = linux/amd64 linux/arm64
image: ## Build the agent's OCI image in dist/image, and push it to PUSH if that is set
	@$(DIST) -push '$(PUSH)' -plain-http=$(PLAIN_HTTP) image

dist: PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
dist: ## Build archives and checksums in dist/
	@$(DIST) archives

# names_in gives the tests of some files in test/e2e, joined by |.
names_in = $(shell sed -n 's/^func \(Test[A-Za-z0-9]*\).*/\1/p' $(1:%=test/e2e/%_test.go) | paste -sd '|' -)

# The tests that build archives, the image, a fresh clone or a released program.
BUILDS = TestProgramFrom.*|TestImage|TestTheReleasedPrograms
# The tests that upgrade large real products, or play the examples again.
PRODUCTS = $(call names_in,products recipes importproducts)|TestWithRealCRDs|TestEachIsRehearsed
# The tests that cut an upgrade short at its writes.
CUTS = TestCut[A-Z].*
# More tests for make test to leave out, as a pattern.
LEAVE_OUT =

# The tests keep two cores busy, so they trade some memory for less garbage collection.
# The longest package is named first, so that the others run beside it.
test: tools ## Run the unit tests and the end-to-end ones
	GOGC=200 GOMEMLIMIT=1GiB go test ./test/e2e ./... -skip '^($(BUILDS)|$(PRODUCTS)|$(LEAVE_OUT))$$' -parallel 4 -timeout 40m $(TESTFLAGS)

# The quick loop leaves these to the other targets. They start a control plane, run into a limit or a timeout, or render a large product.
SLOW = ^(TestDemo|TestWorkOnDoubledValuesIsRefused|TestWhatGrowsWithoutEndIsRefusedWithItsFile|TestARegistryWithPagedTags|TestKubePrometheus|TestSkippedChecksWouldHavePassed)$$

test-unit: programs ## Run the quick tests that need no sandbox
	GOGC=400 go test ./pkg/... ./cmd/... -skip '$(SLOW)' -vet=off $(TESTFLAGS)

test-builds: tools ## Test the archives, the image, a fresh clone, and the upgrade from each release
	go test ./test/install ./test/frozen -run '^($(BUILDS))$$' -parallel 4 -timeout 40m $(TESTFLAGS)

test-products: tools ## Upgrade real products, and rehearse the examples
	GOGC=200 go test ./test/e2e ./test/examples ./pkg/internal/plan/render -run '^($(PRODUCTS))$$' -parallel 4 -timeout 40m $(TESTFLAGS)

# The files of test/e2e whose scenarios change course, wait or approve.
COURSES = consent course midhop goingback requires rollouts pause remedies

test-agent: tools ## Play the scenarios that change course through one agent, in place of apply
	go test ./test/e2e -run '^($(call names_in,$(COURSES)))$$' -parallel 4 -timeout 40m $(TESTFLAGS) -through-agent

test-faults: tools ## Cut an upgrade short at each of its writes
	go test ./test/faults -run '^$(CUTS)$$' -parallel 4 -timeout 80m $(TESTFLAGS) -all-cuts

# Each run has a fresh node.
ON_NODE = go test -tags real -exec '$(CURDIR)/test/node/run' ./test/real -count 1 -timeout 40m
LAST_RELEASE = $(shell awk 'END {print $$1}' test/frozen/releases.txt)

test-real: programs ## Run the agent's image, PostgreSQL and its operator on a real node; needs root
	@test/tools/install node >/dev/null
	$(MAKE) --no-print-directory image OUT=bin/real PLATFORMS=linux/$$(go env GOARCH) TRIMPATH=false
	$(ON_NODE) -run TestOnARealNode $(TESTFLAGS)
	released=$$(test/frozen/build-released $(LAST_RELEASE)) && $(ON_NODE) -run TestTheLastRelease $(TESTFLAGS) -released "$$released"

test-flux: tools ## Leave a cluster that Flux's real controllers run
	flux=$$(test/tools/install flux) && \
		HOPWISE_FLUX_PROGRAMS=$$flux go test -tags flux ./test/flux -count 1 -parallel 2 -timeout 40m $(TESTFLAGS)

# How many random histories to play: make soak SEEDS=1000
SEEDS = 300

soak: tools ## Put an agent through 500 commits, and through hundreds of random histories
	go test ./test/soak -run '^$$' -bench Soak -benchtime 1x -timeout 30m -v $(TESTFLAGS)
	go test ./test/histories/... ./test/leaks -p 1 -parallel 4 -timeout 0 $(TESTFLAGS) -seeds $(SEEDS)

# A part of it, once: make bench BENCH=Apps//loopback/Hopwise RUNS=1
BENCH = .
RUNS = 3
# To rewrite the tables and the chart of docs/performance.md: make bench PUBLISH=docs
PUBLISH =

bench: tools ## Measure Hopwise beside its peers, for about two hours
	@rm -f bin/bench/samples.jsonl
	go build -o bin/bench/ ./cmd/hopwise ./test/bench/measure
	go -C test/bench/peers build -o '$(CURDIR)/bin/bench/' ./...
	go test ./test/bench -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 5h -runs $(RUNS) -programs '$(CURDIR)/bin/bench'
	@go run ./cmd/internal/figures bin/bench/samples.jsonl $(PUBLISH)

sandbox: ## Keep a local control plane up until Ctrl-C
	@test/tools/install sandbox >/dev/null
	@go build -o bin/sandbox ./cmd/internal/sandbox
	@bin/sandbox

demo: build ## Watch one commit take a product through two hops
	@PATH="$(CURDIR)/bin:$$PATH" go run ./cmd/internal/demo

generate: ## Write the CRD, the JSON Schemas, the references and manifests/
	@mkdir -p bin
	tools=$$(test/tools/install controller-gen) && \
		"$$tools/controller-gen" crd paths=./pkg/api output:crd:stdout >bin/installations.yaml
	mv bin/installations.yaml pkg/internal/kube/store/installations.yaml
	go run ./cmd/internal/schemas pkg/api docs/schemas
	go generate ./pkg/internal/tools/bootstrap
	go build -o bin/hopwise ./cmd/hopwise
	go run ./cmd/internal/commands bin/hopwise docs/commands.md

.PHONY: picture
picture: ## Draw docs/demo.svg from a run of the demo
	$(MAKE) --no-print-directory -s demo | go run ./cmd/internal/picture docs/demo.svg

lint: ## Run gofmt, go vet and golangci-lint
	@files=$$(gofmt -l .) && test -z "$$files" || { echo "run gofmt -w on:" $$files; exit 1; }
	go vet -tags real,flux ./...
	tools=$$(test/tools/install golangci-lint) && "$$tools/golangci-lint" run --build-tags real,flux && \
		cd test/bench/peers && go vet ./... && "$$tools/golangci-lint" run

tools: programs ## Fetch or build the sandbox, and every program that the tests call, once
	@test/tools/install sandbox >/dev/null

programs:
	@test/tools/install programs >/dev/null
