# Tests that drive the real Claude Code client against a scripted model. They need no account.
CLIENT_VERSION ?= 2.1.358
CLIENT_DIR = $(CURDIR)/.tools/client/$(CLIENT_VERSION)

.PHONY: test-client

test-client: ## Test with the real Claude Code client; pick its version with CLIENT_VERSION=...
	@scripts/need.sh git ps tmux node npm
	@test -f '$(CLIENT_DIR)/installed' || { \
		npm install --prefix '$(CLIENT_DIR)' --ignore-scripts --no-audit --no-fund '@anthropic-ai/claude-code@$(CLIENT_VERSION)' && \
		touch '$(CLIENT_DIR)/installed'; }
	STOPGATE_TEST_CLIENT='$(CLIENT_DIR)' go test -tags client -count 1 -timeout 20m $(ARGS) ./e2e/client
