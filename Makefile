# Go and make are all that must be there: scripts/need.sh gets the rest.
.DEFAULT_GOAL := help

export PATH := $(CURDIR)/.tools/bin:$(PATH)

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
GO_BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X stopgate/agent/event.Version=$(VERSION)'
# The race detector needs a C compiler, without which Go turns cgo off.
RACE = $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

# Rows of scripts/tools.txt. A file in mk/ may add to either list, and may add targets.
TEST_TOOLS := postgres git ps chromium prometheus promtool alertmanager pgbouncer node npm helm docker-compose tmux
LINT_TOOLS := golangci-lint shellcheck node npm tsc
-include mk/*.mk

.PHONY: help build run test lint generate cross

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build stopgate and stopgate-server into bin/
	$(GO_BUILD) -o bin/ ./cmd/stopgate ./cmd/stopgate-server

run: build ## Start the server and print a sign-in link; pass it flags with ARGS='...'
	@scripts/need.sh postgres
	@exec bin/stopgate-server serve --welcome $(ARGS)

test: ## Run every test, getting the tools that they need
	@scripts/need.sh $(TEST_TOOLS)
	go test $(RACE) -timeout 30m ./...

lint: ## Run go vet, golangci-lint, tsc and shellcheck, and check the generated code
	@scripts/need.sh $(LINT_TOOLS)
	@scripts/lint.sh

generate: ## Turn the .templ files into Go
	go tool templ generate

cross: ## Build the agent for Linux, macOS and Windows into dist/
	@set -e; for os in linux darwin windows; do for arch in amd64 arm64; do \
		echo "dist/$$os-$$arch"; \
		GOOS=$$os GOARCH=$$arch $(GO_BUILD) -o dist/$$os-$$arch/ ./cmd/stopgate; \
	done; done
