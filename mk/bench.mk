.PHONY: bench

bench: ## Time everything beside its floor or peer; pass flags with ARGS='-only stop -scale 10'
	@scripts/need.sh postgres git ps node npm ccusage gnu-time
	go run ./e2e/bench $(ARGS)
