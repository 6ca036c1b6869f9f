package check

import (
	"strings"

	"stopgate/agent/shell"
)

// flags describes how a tool's arguments narrow its run. Flags in filters,
// parts and valued take a value, joined by "=" or as the next word.
type flags struct {
	filters  string // pick tests by name, or leave some out
	parts    string // pick packages, projects or files
	switches string // take no value, and run fewer tests
	valued   string // narrow nothing
	plain    string // take no value, so a name after them is an operand
	verbs    string // operands that narrow nothing
	byName   bool   // an operand is a filter on test names
}

const commonValued = "-c --config -o --output --reporter --format --timeout -j --jobs --tags -tags --env --root --rootDir --color --log-level"

var (
	goFlags = flags{
		filters: "-run -skip --run -test.run -focus --focus",
		valued:  "-coverprofile -coverpkg -ldflags -gcflags -bench -fuzz -cpuprofile -memprofile -C -exec -modfile --junitfile --jsonfile --new-from-rev --build-tags",
	}
	jsFlags = flags{
		filters:  "-t --testNamePattern --test-name-pattern --test-skip-pattern -g --grep --grep-invert --fgrep --testPathIgnorePatterns --exclude --ignore --filter",
		parts:    "--testPathPattern --testPathPatterns --project --selectProjects --spec --dir --shard --include",
		switches: "--onlyChanged --changed --onlyFailures --last-failed",
		valued:   "--require -r --import --loader --outputFile --coverageDirectory --preload --setupFiles --test-reporter",
		plain:    "--run --coverage --verbose --silent --runInBand -i --no-coverage --forceExit",
		verbs:    "run watch related start",
	}
	pytestFlags = flags{
		filters:  "-k -m --deselect --ignore --ignore-glob",
		switches: "--lf --last-failed --sw",
		valued:   "-p -n -W --tb --cov --cov-report --cov-config --rootdir --junitxml --junit-xml --basetemp --ds",
	}
	unittestFlags = flags{filters: "-k --tag --exclude-tag", valued: "-s -t -p --settings --start-directory --pattern", plain: "-v -q -b -f", verbs: "discover"}
	cargoFlags    = flags{
		filters: "--skip --exclude -E", parts: "-p --package --test --bin --example", switches: "--ignored --doc",
		valued: "--manifest-path --features -F --target --target-dir -D -W -A", plain: "--lib --release --workspace --all --all-features -q --quiet",
		verbs: "run", byName: true,
	}
	dotnetFlags = flags{filters: "--filter", parts: "--project", valued: "--logger -l --settings --results-directory -f --framework"}
	rubyFlags   = flags{filters: "-e --example -n --name -t --tag --exclude --exclude-pattern", switches: "--only-failures --next-failure", valued: "-r --require -I"}
	phpFlags    = flags{filters: "--filter --group --exclude-group", parts: "--testsuite", valued: "--configuration --bootstrap -d", verbs: "run"}
	mixFlags    = flags{filters: "--only --exclude", switches: "--failed --stale"}
	ctestFlags  = flags{filters: "-R -E -L -LE --tests-regex --exclude-regex", switches: "--rerun-failed", valued: "--test-dir -C --preset"}
	swiftFlags  = flags{filters: "--filter --skip --test_filter", valued: "-C --package-path"}
	xcodeFlags  = flags{filters: "-only-testing -skip-testing", valued: "-project -workspace -destination -derivedDataPath -resultBundlePath", verbs: "test build clean"}
	lintFlags   = flags{valued: "--ext --config-file --ignore-path --ignore-pattern --exclude --rule -p --project", verbs: "check run"}
	jvmFlags    = flags{filters: "-Dtest -Dit.test -Dgroups -DexcludedGroups --tests", parts: "-pl --projects", valued: "-f -s -P -p -x --exclude-task"}
	// taskFlags serve where the tool behind a task is not known.
	taskFlags = flags{
		filters: "-t -k -g -run --grep --testNamePattern --test-name-pattern --filter --ignore --deselect --exclude --testPathIgnorePatterns --skip",
		parts:   "--testPathPattern --testPathPatterns --project --spec --shard", plain: "--run --coverage --verbose --silent --runInBand -v -q", verbs: "run",
	}
)

// narrow records what the arguments limit a check to.
func (s *Step) narrow(args []string, f *flags) {
	var targets []string
	whole := false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if !strings.HasPrefix(arg, "-") {
			afterFlag := i > 0 && f.mayTakeValue(args[i-1])
			switch {
			case shell.OneOf(arg, f.verbs), arg == "", isDigit(arg[0]), strings.Contains(arg, "="):
			case s.coversAll(arg):
				whole = true
			case afterFlag && !strings.ContainsAny(arg, "/.:"): // most likely the flag's value
			default:
				targets = append(targets, arg)
				s.Filtered = s.Filtered || f.byName && s.Kinds == Test || strings.Contains(arg, "::")
			}
			continue
		}
		name, value, joined := cutFlag(arg)
		filters, parts := shell.OneOf(name, f.filters), shell.OneOf(name, f.parts)
		if !joined && i+1 < len(args) && (filters || parts || shell.OneOf(name, f.valued) || shell.OneOf(name, commonValued)) {
			i++
			value = args[i]
		}
		if (filters || parts) && !shell.OneOf(value, ". .* Test") {
			s.Part, s.Filtered, s.Targets = true, s.Filtered || filters && s.Kinds&Test != 0, append(s.Targets, value)
		}
		s.Part = s.Part || shell.OneOf(name, f.switches)
	}
	if !whole && targets != nil {
		s.Part, s.Targets = true, append(s.Targets, targets...)
	}
}

// mayTakeValue reports whether word is a flag that could own the next word.
func (f *flags) mayTakeValue(word string) bool {
	return strings.HasPrefix(word, "-") && word != "--" && !strings.Contains(word, "=") && !shell.OneOf(word, f.plain)
}

// cutFlag splits "--name=value" and Xcode's "-name:value".
func cutFlag(arg string) (name, value string, joined bool) {
	if at := strings.IndexAny(arg, "=:"); at >= 0 {
		return arg[:at], arg[at+1:], true
	}
	return arg, "", false
}

// coversAll reports whether an operand is a usual way to name the whole project.
func (s *Step) coversAll(operand string) bool {
	if s.family == golang {
		return shell.OneOf(operand, "./... ... all")
	}
	operand = strings.TrimPrefix(strings.TrimPrefix(operand, s.Dir), "./")
	if glob := strings.IndexByte(operand, '*'); glob >= 0 {
		operand = operand[:strings.LastIndexByte(operand[:glob], '/')+1]
	}
	operand = strings.Trim(operand, "/")
	return operand == "" || shell.OneOf(operand, ". ... test tests Tests spec specs src lib __tests__ t") ||
		strings.HasSuffix(operand, ".sln") || strings.HasSuffix(operand, ".slnx")
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
