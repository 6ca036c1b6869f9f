TEST_TOOLS += curl

.PHONY: dist test-dist

dist: ## Build archives of both programs for six platforms, with checksums, into dist/
	@scripts/need.sh goreleaser
	VERSION='$(VERSION)' goreleaser release --snapshot --clean

test-dist: ## Test the archives, a build from a clone of HEAD, and the PowerShell installer
	@scripts/need.sh goreleaser pwsh curl postgres git ps
	go test -tags dist -count=1 -timeout 30m ./e2e/dist
