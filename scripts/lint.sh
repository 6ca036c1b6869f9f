#!/bin/sh
# The static checks. Run it through `make lint`, which puts the linters on PATH.
set -eu
cd "$(dirname "$0")/.."

step() {
	echo "$*"
	"$@"
}

# golangci-lint keys its cache by a file's content but stores its path. A finding from another checkout
# names that checkout's file, where "nolint" and "generated" may not be read, so each gets a cache of its own.
GOLANGCI_LINT_CACHE=$PWD/.tools/lint-cache/$(pwd -P | cksum | cut -d ' ' -f 1)
export GOLANGCI_LINT_CACHE

step go vet ./...
step golangci-lint run --allow-parallel-runners ./...
step go tool templ generate -check
step tsc -p web
echo shellcheck
find . \( -name .git -o -name .tools -o -name node_modules -o -name testdata \) -prune -o \
	-type f -name '*.sh' -exec shellcheck .ci/run {} +
