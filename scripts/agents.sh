#!/bin/sh
# Usage: scripts/agents.sh VERSION
#
# Builds the agent for every platform into server/download/agents, which a server built with `-tags agents` hands out.
set -eu
cd "$(dirname "$0")/.."

out=server/download/agents
rm -rf "$out"
mkdir "$out"
for system in linux darwin windows; do
	for architecture in amd64 arm64; do
		program=$out/stopgate-$system-$architecture
		CGO_ENABLED=0 GOOS=$system GOARCH=$architecture \
			go build -trimpath -ldflags "-s -w -X stopgate/agent/event.Version=$1" -o "$program" ./cmd/stopgate
		gzip -n "$program"
	done
done
