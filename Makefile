REPO ?= .
VERSION ?= $(shell git describe --tags --always --dirty --abbrev=40)

CODEX_VERSION := $(shell cat internal/codex/VERSION)
CODEX := .tools/codex-$(CODEX_VERSION)/node_modules/.bin
BINARY := .tools/council-action
WITH_CODEX := PATH="$(CURDIR)/$(CODEX):$$PATH"

.PHONY: review test demo bench build dist test-action test-peers reviewdog

# Review this repository, or REPO=path. Flags go in ARGS. A gap does not fail it, so that it can be tried with no key.
review: build $(CODEX)/codex
	@cd "$(REPO:~/%=$(HOME)/%)" && $(WITH_CODEX) "$(CURDIR)/$(BINARY)" review --fail-on-gap=false $(ARGS)

test: $(CODEX)/codex
	$(WITH_CODEX) go test -count=1 -timeout 30m $(ARGS) ./...

# It fails if docs/walkthrough.md is not what the run gives. ARGS=-update rewrites that page.
demo: build $(CODEX)/codex
	@$(WITH_CODEX) go run ./tools/demo $(ARGS) $(BINARY) .tools/demo

bench: build reviewdog $(CODEX)/codex
	@$(WITH_CODEX) go run ./tools/bench $(BINARY) .tools/reviewdog $(ARGS)

build:
	@go build -o $(BINARY) ./cmd/council-action

dist:
	scripts/dist.sh $(VERSION) dist linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

# Run action.yml itself. It needs act on PATH, which .ci/run installs.
test-action: $(CODEX)/codex
	$(WITH_CODEX) go test -count=1 -timeout 30m -tags act ./tools/actiontest

# Run the binary under pre-commit, and feed it to reviewdog. It needs pre-commit on PATH, which .ci/run installs.
test-peers: build reviewdog $(CODEX)/codex
	$(WITH_CODEX) go test -count=1 -timeout 30m -tags act ./tools/peertest

reviewdog:
	go -C tools/reviewdog build -o "$(CURDIR)/.tools/reviewdog" github.com/reviewdog/reviewdog/cmd/reviewdog

$(CODEX)/codex:
	@echo "Installing Codex $(CODEX_VERSION) in .tools"
	@bash -c 'source scripts/lib.sh && install_codex $(CODEX_VERSION) .tools/codex-$(CODEX_VERSION)'
