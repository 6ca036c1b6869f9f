#!/bin/sh
# The static checks. Run it through `make lint`, which puts the linters on PATH.
set -eu
cd "$(dirname "$0")/.."

step() {
	echo "$*"
	"$@"
}

step go vet ./...
step golangci-lint run --allow-parallel-runners ./...
step go tool templ generate -check
step tsc -p web
echo shellcheck
find . \( -name .git -o -name .tools -o -name node_modules -o -name testdata \) -prune -o \
	-type f -name '*.sh' -exec shellcheck .ci/run {} +
