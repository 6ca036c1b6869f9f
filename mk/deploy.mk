# The unit is verified where there can be a systemd.
TEST_TOOLS += $(if $(filter Linux,$(shell uname -s)),systemd-analyze)

.PHONY: test-deploy bench-scrape

test-deploy: ## Test the metrics, rules, deployments and replicas (part of make test)
	@scripts/need.sh $(TEST_TOOLS)
	go test ./e2e/deploy ./server/metrics

bench-scrape: ## Time a scrape of /metrics at 100 projects and 10 million events
	@scripts/need.sh postgres
	go test ./server/metrics -run '^$$' -bench Scrape -benchtime 100x -timeout 30m -events 10000000
