.PHONY: test-faults

SEED ?= 1

test-faults: ## Ship over 100,000 events through kills, lost replies and a full disk (Linux; SEED=n)
	@scripts/need.sh postgres git ps
	go test -tags faults -count=1 -timeout 30m -v ./e2e/faults -seed $(SEED)
