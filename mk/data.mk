.PHONY: formats fuzz-ingest

SAMPLE ?= 1
FUZZTIME ?= 1m

formats: ## Write testdata/formats/SAMPLE from this version, and check every sample
	@scripts/need.sh postgres git ps
	go test -tags formats -count=1 ./e2e/formats -run WriteASample -sample $(SAMPLE)
	go test -count=1 ./e2e/formats

fuzz-ingest: ## Fuzz the decoding of batches for FUZZTIME a target
	@scripts/need.sh postgres
	go test -run '^$$' -fuzz FuzzSplit -fuzztime $(FUZZTIME) -fuzzminimizetime 10x ./server/ingest
	go test -run '^$$' -fuzz FuzzBatch -fuzztime $(FUZZTIME) -fuzzminimizetime 10x ./server/ingest
