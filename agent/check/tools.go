package check

import (
	"slices"
	"strings"

	"stopgate/agent/shell"
)

// A tool is a program, or some of its subcommands, and what it does. The first
// row that fits wins.
type tool struct {
	names  string // any of these programs,
	verbs  string // with one of these as its first operand, if any are listed,
	then   string // one of these as its second,
	with   string // and one of these among its arguments
	role   Role   // Check if kinds are given
	kinds  Kind
	family family
	flags  *flags // how it is narrowed; nil if it cannot be
	// observes says that it looks at a running system.
	observes bool
	// onlyTypes says that it compiles without building anything.
	onlyTypes bool
}

const (
	checkMode = "--check -check --verify-no-changes --dry-run --list-different --check-only --check-formatted --set-exit-if-changed --test --lint --diff"
	fixMode   = "--fix -fix --write --apply --apply-unsafe --autocorrect --auto-correct --autocorrect-all --fix-only -u --update --updateSnapshot --update-snapshots"
)

var tools = [...]tool{
	// Go
	{names: "go", verbs: "test", with: "-c", kinds: Build | Types, family: golang},
	{names: "go", verbs: "test", kinds: Test, family: golang, flags: &goFlags},
	{names: "go", verbs: "build install", kinds: Build | Types, family: golang, flags: &goFlags},
	{names: "go", verbs: "vet", kinds: Lint | Build | Types, family: golang, flags: &goFlags},
	{names: "go", verbs: "run", kinds: Run, family: golang},
	{names: "go", verbs: "fmt", role: Format},
	{names: "go", verbs: "generate fix", role: Opaque},
	{names: "go", verbs: "mod get work clean", role: Other},
	{names: "go", verbs: "doc list", role: Lookup},
	{names: "go"},
	{names: "gotestsum ginkgo richgo gotest", kinds: Test, family: golang, flags: &goFlags},
	{names: "golangci-lint", verbs: "run", kinds: Lint | Types, family: golang, flags: &goFlags},
	{names: "golangci-lint", verbs: "fmt", role: Format},
	{names: "golangci-lint"},
	{names: "staticcheck revive golint errcheck gosec govulncheck deadcode", kinds: Lint, family: golang, flags: &goFlags},
	{names: "gofmt gofumpt goimports golines shfmt", with: "-w", role: Format},
	{names: "gofmt gofumpt goimports shfmt", with: "-l -d", kinds: Lint},
	{names: "gofmt gofumpt goimports shfmt"},

	// JavaScript
	{names: "vitest", verbs: "list"},
	{names: "jest vitest mocha ava tap jasmine karma uvu wdio", kinds: Test, family: javascript, flags: &jsFlags},
	{names: "node tsx", with: "--test", kinds: Test, family: javascript, flags: &jsFlags},
	{names: "bun deno playwright ng react-scripts", verbs: "test e2e", kinds: Test, family: javascript, flags: &jsFlags},
	{names: "cypress", verbs: "run", kinds: Test, family: javascript, flags: &jsFlags},
	{names: "playwright cypress", verbs: "install show-report show-trace open", role: Other},
	{names: "playwright", verbs: "screenshot", kinds: Run},
	{names: "tsc tsgo vue-tsc", with: "--noEmit", kinds: Types | Build, family: javascript, onlyTypes: true},
	{names: "tsc tsgo vue-tsc", kinds: Types | Build, family: javascript},
	{names: "svelte-check flow", kinds: Types, family: javascript},
	{names: "deno astro nuxi nuxt", verbs: "check typecheck", kinds: Types, family: javascript},
	{names: "node", with: "--check -c", kinds: Build, family: javascript},
	{names: "eslint oxlint stylelint xo standard jshint tslint knip", kinds: Lint, family: javascript, flags: &lintFlags},
	{names: "biome deno next ng expo", verbs: "lint check ci", kinds: Lint, family: javascript, flags: &lintFlags},
	{names: "prettier", with: "-c -l " + checkMode, kinds: Lint, family: javascript, flags: &lintFlags},
	{names: "next nuxt nuxi ng nest", verbs: "build", kinds: Build | Types, family: javascript},
	{names: "vite astro bun parcel react-scripts remix gatsby docusaurus vitepress storybook tauri", verbs: "build compile", kinds: Build, family: javascript},
	{names: "webpack rollup esbuild tsup tsdown swc babel rspack", kinds: Build, family: javascript},
	{names: "vite next nuxt astro ng nest expo serve http-server", kinds: Run, family: javascript},

	// Python
	{names: "pytest py.test nose2 nosetests behave", kinds: Test, family: python, flags: &pytestFlags},
	{names: "unittest doctest", kinds: Test, family: python, flags: &unittestFlags},
	{names: "manage.py setup.py django-admin django hatch", verbs: "test", kinds: Test, family: python, flags: &unittestFlags},
	{names: "manage.py django-admin", verbs: "check", kinds: Lint, family: python},
	{names: "mypy dmypy pyright basedpyright pyre pytype ty pyrefly", kinds: Types, family: python, flags: &lintFlags},
	{names: "ruff", verbs: "format", with: checkMode, kinds: Lint, family: python},
	{names: "ruff", verbs: "format", role: Format},
	{names: "ruff flake8 pylint pyflakes pycodestyle bandit vulture", kinds: Lint, family: python, flags: &lintFlags},
	{names: "py_compile compileall", kinds: Build, family: python},
	{names: "uv poetry hatch pdm maturin flit", verbs: "build develop", kinds: Build, family: python},
	{names: "uv poetry pdm twine flit", verbs: "publish upload", kinds: Deploy},
	{names: "uv poetry pdm pipenv venv virtualenv ensurepip", role: Other},
	{names: "json.tool"},
	{names: "coverage", verbs: "report html xml json combine erase"},

	// Rust
	{names: "cargo cross", verbs: "test t nextest", with: "--no-run", kinds: Build | Types, family: rust},
	{names: "cargo cross", verbs: "test t nextest tarpaulin llvm-cov", kinds: Test, family: rust, flags: &cargoFlags},
	{names: "cargo cross", verbs: "build b check c doc install", kinds: Build | Types, family: rust, flags: &cargoFlags},
	{names: "cargo", verbs: "clippy", kinds: Lint | Build | Types, family: rust, flags: &cargoFlags},
	{names: "cargo", verbs: "run r bench", kinds: Run, family: rust},
	{names: "cargo", verbs: "fmt", with: checkMode, kinds: Lint, family: rust},
	{names: "cargo", verbs: "fmt", role: Format},
	{names: "cargo", verbs: "audit deny machete", kinds: Lint, family: rust},
	{names: "cargo", verbs: "publish", kinds: Deploy},
	{names: "cargo", verbs: "add remove update clean fetch generate-lockfile", role: Other},
	{names: "cargo", verbs: "tree metadata search info"},
	{names: "rustc", kinds: Build | Types, family: rust},

	// Java and its neighbours; Maven, Gradle and sbt are task runners.
	{names: "javac kotlinc scalac", kinds: Build | Types, family: jvm},
	{names: "checkstyle ktlint detekt pmd spotbugs", kinds: Lint, family: jvm},

	// .NET
	{names: "dotnet", verbs: "test vstest", kinds: Test, family: dotnet, flags: &dotnetFlags},
	{names: "dotnet", verbs: "build publish pack msbuild", kinds: Build | Types, family: dotnet},
	{names: "dotnet", verbs: "format csharpier", with: "check " + checkMode, kinds: Lint, family: dotnet},
	{names: "dotnet", verbs: "format csharpier", role: Format},
	{names: "dotnet", verbs: "restore add remove clean tool nuget sln list", role: Other},
	{names: "dotnet", verbs: "new ef", role: Opaque},
	{names: "dotnet", kinds: Run, family: dotnet},
	{names: "msbuild MSBuild csc", kinds: Build | Types, family: dotnet},
	{names: "Invoke-Pester invoke-pester", kinds: Test},
	{names: "Invoke-ScriptAnalyzer invoke-scriptanalyzer", kinds: Lint},

	// Ruby
	{names: "rspec cucumber parallel_rspec parallel_test", kinds: Test, family: ruby, flags: &rubyFlags},
	{names: "rails", verbs: "test t test:all test:system", kinds: Test, family: ruby, flags: &rubyFlags},
	{names: "rails", verbs: "runner r server s console", kinds: Run, family: ruby},
	{names: "rubocop standardrb brakeman reek erblint", kinds: Lint, family: ruby, flags: &lintFlags},
	{names: "srb steep", kinds: Types, family: ruby},
	{names: "ruby perl", with: "-c -wc -cw", kinds: Build},
	{names: "bundle bundler", role: Other},

	// PHP
	{names: "phpunit pest paratest behat codecept simple-phpunit", kinds: Test, family: php, flags: &phpFlags},
	{names: "artisan", verbs: "test dusk", kinds: Test, family: php, flags: &phpFlags},
	{names: "artisan console", verbs: "cache:clear config:clear view:clear route:clear optimize:clear storage:link key:generate", role: Other},
	{names: "phpstan psalm phan", kinds: Types | Lint, family: php},
	{names: "phpcs phpmd parallel-lint", kinds: Lint, family: php, flags: &lintFlags},
	{names: "php", with: "-l", kinds: Build | Lint, family: php},

	// Elixir and Erlang
	{names: "mix", verbs: "test coveralls", kinds: Test, family: elixir, flags: &mixFlags},
	{names: "mix rebar3", verbs: "compile release", kinds: Build | Types, family: elixir},
	{names: "mix", verbs: "credo sobelow", kinds: Lint, family: elixir},
	{names: "mix rebar3", verbs: "dialyzer", kinds: Types, family: elixir},
	{names: "rebar3", verbs: "eunit ct", kinds: Test, family: elixir},
	{names: "elixirc", kinds: Build, family: elixir},

	// C, C++ and Swift
	{names: "gcc g++ cc c++ clang clang++ cl nvcc gfortran swiftc", kinds: Build | Types, family: native},
	{names: "cmake", with: "test check", kinds: Test, family: native},
	{names: "cmake", with: "--build", kinds: Build | Types, family: native},
	{names: "ctest", kinds: Test, family: native, flags: &ctestFlags},
	{names: "meson bazel bazelisk buck2 swift pio", verbs: "test", kinds: Test, family: native, flags: &swiftFlags},
	{names: "zig", with: "test", kinds: Test, family: native},
	{names: "meson bazel bazelisk buck2 swift zig", verbs: "build compile build-exe", kinds: Build | Types, family: native},
	{names: "swift bazel zig", verbs: "run", kinds: Run, family: native},
	{names: "swift", verbs: "package", role: Other},
	{names: "simctl", with: "launch screenshot openurl", kinds: Run},
	{names: "cmake meson configure autoreconf xcodegen pod simctl", role: Other},
	{names: "xcodebuild", with: "-showBuildSettings -showdestinations -showsdks"},
	{names: "xcodebuild", with: "test test-without-building", kinds: Test, family: native, flags: &xcodeFlags},
	{names: "xcodebuild", kinds: Build | Types, family: native},
	{names: "clang-tidy cppcheck cpplint swiftlint", kinds: Lint, family: native},
	{names: "valgrind", kinds: Run},
	{names: "xcpretty xcbeautify"},

	// Other languages and files
	{names: "flutter dart stack cabal dune lein gleam forge crystal", verbs: "test runtest spec", kinds: Test, flags: &taskFlags},
	{names: "flutter dart stack cabal dune gleam forge hugo mkdocs jekyll mdbook", verbs: "build compile", kinds: Build},
	{names: "flutter dart", verbs: "analyze", kinds: Lint | Types},
	{names: "terraform tofu helm supabase dbt", verbs: "test unittest", kinds: Test},
	{names: "bats prove busted shellspec", kinds: Test, flags: &taskFlags},
	{names: "bash sh zsh", with: "-n", kinds: Build | Lint},
	{names: "shellcheck actionlint hadolint yamllint markdownlint markdownlint-cli2 tflint ansible-lint luacheck semgrep codespell typos", kinds: Lint, flags: &lintFlags},
	{names: "terraform tofu helm buf sqlfluff prisma promtool goreleaser", verbs: "validate lint check", kinds: Lint},
	{names: "pre-commit prek lefthook", verbs: "run", kinds: Lint | Types},
	{names: "pre-commit prek lefthook husky", role: Other},
	{names: "lint-staged", kinds: Lint},
	{names: formatters, with: checkMode, kinds: Lint},
	{names: formatters, role: Format},
	{names: "biome deno dart mix terraform tofu zig", verbs: "format fmt", with: checkMode, kinds: Lint},
	{names: "biome deno dart mix terraform tofu zig", verbs: "format fmt", role: Format},

	// Containers and deployment
	{names: "docker podman docker-compose", with: "--build", kinds: Build | Run | Deploy},
	{names: "docker podman docker-compose", with: "build", kinds: Build},
	{names: "docker", verbs: "stack", then: "deploy", kinds: Deploy},
	{names: "docker podman docker-compose", with: "up restart", kinds: Run | Deploy},
	{names: "docker podman docker-compose", with: "run", kinds: Run},
	{names: "docker podman docker-compose", with: "ps logs inspect stats", observes: true},
	{names: "docker podman docker-compose", with: "images config info ls"},
	{names: "docker podman docker-compose", role: Other},
	{names: "kubectl oc", verbs: "apply rollout replace set", kinds: Deploy},
	{names: "helm helmfile", verbs: "install upgrade apply sync", kinds: Deploy},
	{names: "terraform tofu terragrunt pulumi railway azd", verbs: "apply up", kinds: Deploy},
	{names: "terraform tofu terragrunt pulumi cdk helm", verbs: "plan preview synth template", kinds: Build},
	{names: "systemctl service supervisorctl pm2 launchctl", with: "restart start reload kickstart", kinds: Run | Deploy},
	{names: "systemctl service supervisorctl pm2", with: "status is-active logs list", observes: true},
	{names: "journalctl", observes: true},
	{names: "tmux", verbs: "capture-pane", role: Opaque}, // it may show the result of anything
	{names: "vercel", verbs: "ls list logs inspect", observes: true},
	{names: "vercel", verbs: "env whoami link pull domains"},
	{names: "vercel", verbs: "build", kinds: Build},
	{names: "vercel ansible-playbook", kinds: Deploy},
	{names: clouds, with: "deploy publish release sync upload update-function-code update-service", kinds: Deploy},
	{names: clouds, with: "reset push execute invoke query serve dev migrate run start emulators:exec", kinds: Run},
	{names: clouds + " kubectl oc helm terraform tofu", with: "get describe list ls logs log status show output top tail whoami", observes: true},
	{names: clouds + " kubectl oc helm terraform tofu", role: Other},

	{names: "stopgate", verbs: "plan", then: "verify", kinds: suite},
	{names: "stopgate", verbs: "plan status log explain rules doctor usage replay"},
	{names: "stopgate", role: Other},
}

const (
	formatters = "prettier black isort yapf autopep8 rustfmt clang-format swiftformat swift-format php-cs-fixer pint phpcbf " +
		"dprint stylua taplo oxfmt google-java-format"
	clouds = "fly flyctl netlify wrangler firebase gcloud aws az sam cdk serverless sls sst heroku railway kamal cap eb " +
		"supabase convex modal amplify doctl eas goreleaser deployctl"
)

// globalFlags take a value and may stand before a subcommand.
const globalFlags = "-C -n --namespace --context -f --file --manifest-path --config --profile --project --cwd"

// tool looks the program up in the table.
func (s *Step) tool(name string, args []string) bool {
	if len(args) > 0 && strings.HasPrefix(args[0], "+") { // a Rust toolchain
		args = args[1:]
	}
	var operands []string
	for i := range tools {
		t := &tools[i]
		if !shell.OneOf(name, t.names) {
			continue
		}
		if operands == nil {
			operands = append(shell.Operands(args, globalFlags), "", "")
		}
		if name == "go" && operands[0] == "tool" && s.tool(operands[1], after(args, operands[1])) {
			return true
		}
		if t.verbs != "" && !shell.OneOf(operands[0], t.verbs) || t.then != "" && !shell.OneOf(operands[1], t.then) || t.with != "" && !anyOf(args, t.with) {
			continue
		}
		s.Tool = name
		if t.verbs != "" {
			s.Tool, args = name+" "+operands[0], after(args, operands[0])
		}
		s.use(t, args)
		return true
	}
	return false
}

func (s *Step) use(t *tool, args []string) {
	// To a formatter, --dry-run is how it is asked to check.
	if onlyAsks(args) && (t.kinds != Lint || !anyOf(args, "--dry-run")) {
		return
	}
	if s.Role, s.Observes = t.role, t.observes; t.role == Lookup {
		s.Query = s.Tool + ":" + strings.Join(args, " ")
	}
	if t.kinds == 0 {
		return
	}
	if s.Tool == "go install" && slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "@") }) {
		s.Role = Other // someone else's program
		return
	}
	s.Role, s.Kinds, s.family, s.Vague = Check, t.kinds, t.family, t.kinds == suite
	s.OnlyTypes = t.onlyTypes
	s.MayWrite = t.kinds == Run || anyOf(args, fixMode) || t.family == ruby && anyOf(args, "-a -A")
	if t.flags != nil {
		s.narrow(args, t.flags)
	}
}

// anyOf reports whether one of the words is in the space-separated list.
func anyOf(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return shell.OneOf(word, list) })
}

// after returns the words that follow the first one equal to word.
func after(words []string, word string) []string {
	return words[slices.Index(words, word)+1:]
}
