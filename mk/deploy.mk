# The unit is verified where there can be a systemd.
TEST_TOOLS += $(if $(filter Linux,$(shell uname -s)),systemd-analyze)

.PHONY: test-deploy

test-deploy: ## Test the metrics, rules, deployments and replicas (part of make test)
	@scripts/need.sh $(TEST_TOOLS)
	go test ./e2e/deploy ./server/metrics
