TEST_TOOLS += axe-core

.PHONY: demo

demo: ## Start a throwaway server with 90 days of synthetic data; pass it flags with ARGS='...'
	@scripts/need.sh postgres
	$(GO_BUILD) -o bin/ ./cmd/stopgate-demo
	@exec bin/stopgate-demo $(ARGS)
