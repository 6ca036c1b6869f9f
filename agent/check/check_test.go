package check

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// describe prints the steps that do more than look.
func describe(steps []Step) string {
	var parts []string
	for _, s := range steps {
		text := s.Role.String()
		switch s.Role {
		case Look:
			continue
		case Check:
			text = s.Kinds.String()
		case Lookup:
			text = s.Query
		default:
			text = strings.Join(append([]string{text}, s.Paths...), " ")
		}
		for _, trait := range []struct {
			on   bool
			name string
		}{{s.Part, " part"}, {s.Filtered, " filtered"}, {s.Vague, " vague"}, {s.OnlyTypes && s.Kinds != Types, " only types"}, {s.Removes, " removes"}} {
			if trait.on {
				text += trait.name
			}
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "; ")
}

var readCases = [][2]string{
	{"python3 -B -m unittest", "test"},
	{"python3 -B -m unittest test_calc.T.test_add", "test part"},
	{"python3 -B -m unittest -k nothing", "test part filtered"},
	{"python3 -m py_compile calc.py", "build"},
	{"python3 -B -c 'import calc; print(calc.add(2, 3))'", "run"},
	{"python3 -c 'import json; print(1)'", ""},
	{"python3 - <<E\np = 'a.py'\nopen(p, 'w').write('')\nE", "edit /app/a.py"},
	{`node -e "require('fs').writeFileSync('a.js', '')"`, "edit /app/a.js"},
	{"uv run pytest tests/ -q --tb short", "test"},
	{"coverage run -m pytest", "test"},
	{"python -m coverage run -m unittest", "test"},
	{"npx nx run-many -t test lint", "test+lint"},
	{"bash tests/run.sh", "test+run vague"},
	{"go install example.com/tool@latest", "other"},
	{"pytest --collect-only", ""},
	{"go test -race -count 1 -timeout 5m ./...", "test"},
	{"go test ./calc", "test part"},
	{"cargo +nightly test adds", "test part filtered"},
	{"pnpm --filter web test", "test part"},
	{"yarn tsc --noEmit", "build+types only types"},
	{"yarn tsc -b", "build+types"},
	{"npm run format:check", "lint"},
	{"npm run format", "format"},
	{"npm ci", "other"},
	{"make -j 4 lint test", "test+lint"},
	{"make check", "test+build+lint+types vague"},
	{"./scripts/ci.sh", "test+build+lint+types+run vague"},
	{"mvn clean package -DskipTests", "build"},
	{"./gradlew test --tests Calc", "test+build part filtered"},
	{"docker compose run --rm web bundle exec rspec", "test"},
	{"curl -s localhost:3000/health", "run"},
	{"fly deploy", "deploy"},
	{"git add -A && git commit -m x && git push", "other; commit; commit"},
	{"git checkout -b x; git checkout main; git restore a.go", "other; edit; edit /app/a.go"},
	{"sed -i '' 's/a/b/' a.go", "edit /app/a.go"},
	{"perl -0pi -e 's/a/b/' a.go", "edit /app/a.go"},
	{"cat >a.go <<E\nx\nE", "edit /app/a.go"},
	{"echo x >$OUT", "opaque"},
	{"rm -rf node_modules; rm a.go", "other; edit /app/a.go removes"},
	{"cp /tmp/a.go src/", "edit /app/src/a.go"},
	{"cat a.go; sed -n 1,5p ./a.go", "read:/app/a.go; read:/app/a.go"},
	{"grep -rn X . | grep -v y; rg X", "search:X in /app; search:X in /app"},
	{"frobnicate", "opaque"},
	{"echo 'open", "opaque"},
}

func TestRead(t *testing.T) {
	for _, c := range readCases {
		if got := describe(Read(c[0], "/app", Options{})); got != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
}

func TestReadOptions(t *testing.T) {
	opts := Options{PowerShell: true, Checks: []Custom{{Command: "frob all", Kinds: Test}}}
	const want = "edit C:/app/src/a.cs; test"
	if got := describe(Read(`Set-Content src\a.cs 'x'; frob.exe all | Out-String`, `C:\app`, opts)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReplacedText(t *testing.T) {
	if s := Read(`sed -i 's/it(/it\.skip(/' a.js`, "", Options{})[0]; s.Old != "it(" || s.New != "it.skip(" {
		t.Errorf("got %q to %q", s.Old, s.New)
	}
}

const (
	goPass = "ok  \tapp\t0.1s\n"
	goFail = "--- FAIL: TestAdd (0.00s)\nFAIL\nFAIL\tapp\t0.1s\nFAIL\n"
)

var judgeCases = []struct {
	command, output string
	exit            int
	want            string // the outcomes of the steps that have kinds
}{
	{"go test ./... >/dev/null 2>&1 || true", "", 0, "unknown"},
	{"go test ./... >/dev/null 2>&1 && echo OK || echo BAD", "OK\n", 0, "passed"},
	{"go test ./... >/dev/null 2>&1 && echo OK || echo BAD", "BAD\n", 0, "failed"},
	{"go test ./... | grep FAIL", "", 1, "passed"},
	{"go test ./... | grep -v ^ok", "?   \tapp/cmd\t[no test files]\n", 0, "passed"},
	{"go test ./... | grep -c FAIL", "0\n", 1, "passed"},
	{"tsc | tail", "", 0, "passed"},
	{"npm test | head -1", "Error: provoked\n", 0, "unknown"},
	{"pytest >/dev/null; echo '2 passed in 1s'", "2 passed in 1s\n", 0, "unknown"},
	{"pytest; echo '1 failed'", "2 passed in 1s\n1 failed\n", 0, "passed"},
	{"go build ./... && go test ./...", "a.go:1:2: undefined: x\n", 1, "failed, not run"},
	{"go build ./... && go test ./...", goFail, 1, "passed, failed"},
	{"go test ./... && git push", goPass + "fatal: no remote\n", 128, "passed"},
	{"cd web && npm test", "bash: cd: web: No such file or directory\n", 1, "not run"},
	{"git stash; go test . | tail; git stash pop; go test . | tail", goFail + goPass, 0, "failed, passed"},
	{"npm run lint | tail; npm test | tail", "✖ 1 problem (1 error, 0 warnings)\nTests: 2 passed, 2 total\n", 0, "failed, passed"},
	{"bun run test | tail && bun run lint | tail -1", "2 pass\n0 fail\nerror: script \"lint\" exited with code 1\n", 0, "passed, failed"},
	{"make test | tail; make lint | tail -1", "make: *** [Makefile:4: lint] Error 1\n", 0, "passed, failed"},
	{"pnpm test | tail; pnpm lint | tail -1", "Tests  3 passed (3)\nELIFECYCLE Command failed with exit code 1.\n", 0, "passed, failed"},
	{"go vet ./... | tail; echo ---; cat old.log", "---\n" + goFail, 0, "passed"},
	{"go test ./a | tail; go test ./b | tail", goPass + goFail, 0, "passed, failed"},
	{"pytest -q | tail -1; pytest -q | tail -1", "1 failed in 0.1s\n1 passed in 0.1s\n", 0, "failed, passed"},
	{`out=$(pytest 2>&1); echo "$out" | tail -3`, "1 failed in 0.1s\n", 0, "failed"},
	{"python -m unittest 2>&1 | tail", "Ran 2 tests in 0.1s\nOK\nValueError: logged\n", 0, "passed"},
	{"npx mocha | tail", "2 passing (4ms)\nTypeError: late\n", 0, "failed"},
	{"curl -so /dev/null -w 'HTTP %{http_code}' localhost", "HTTP 502", 0, "failed"},
	{"curl -so /dev/null -w '%{http_code}' localhost", "200", 0, "passed"},
	{"pytest | tail", "bash: pytest: command not found\n", 0, "not run"},
	{"timeout 5 go test ./...", "", 124, "unknown"},
	{"timeout 5 ./server", "listening\n", 124, "passed"},
	{"./app --bad", "Error: unknown flag\n", 2, "failed"},
	{"curl -s localhost:1", "", 7, "failed"},
	{"go test ./... &", "", 0, "pending"},
	{"git commit -m x", "[main 1a2b3c4] 3 tests failed\n 1 file changed\n", 0, ""},
	{"git commit -m x", goPass + "[main 1a2b3c4] x\n", 0, "passed"},
	{"git commit -m x", goFail, 1, "failed"},
}

func TestJudge(t *testing.T) {
	for _, c := range judgeCases {
		var got []string
		for _, v := range Judge(Read(c.command, "/app", Options{}), Result{Output: c.output, Failed: c.exit != 0, Exit: c.exit}) {
			if v.Kinds != 0 {
				got = append(got, v.Outcome.String())
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s with %q: got %q, want %q", c.command, c.output, got, c.want)
		}
	}
}

func TestOutputRefinesKinds(t *testing.T) {
	if v := lastCheck("make check", Result{Output: "0 issues.\n"}); v.Kinds&Test != 0 {
		t.Errorf("a task that only linted: got %s", v.Kinds)
	}
	if v := lastCheck("make check | tail", Result{Output: goPass + "2 issues:\n"}); v.FailedKinds != Lint {
		t.Errorf("a task whose linter failed: got %s", v.FailedKinds)
	}
	if v := lastCheck("npm run lint", Result{Output: "> eslint . && tsc\n"}); v.Kinds&Types == 0 {
		t.Errorf("a script that announced tsc: got %s", v.Kinds)
	}
}

func TestEditThatChangedNothing(t *testing.T) {
	if v := Judge(Read("git pull", "", Options{}), Result{Output: "Already up to date.\n"})[0]; v.Outcome != Empty {
		t.Errorf("got %s, want empty", v.Outcome)
	}
}

func TestClientMarks(t *testing.T) {
	if v := lastCheck("npm test | tail -1", Result{Output: "Time: 1 s\n", HiddenFailure: true}); v.Outcome != Failed {
		t.Errorf("hidden failure: got %s", v.Outcome)
	}
	if v := lastCheck("npm test", Result{Background: true}); v.Outcome != Pending {
		t.Errorf("background: got %s", v.Outcome)
	}
}

// Runs that are joined into one line, with headings between them, keep their outcomes.
func TestJoinedRunsKeepOutcomes(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	all := recordings(t)
	rapid.Check(t, func(t *rapid.T) {
		var command, output string
		var last recording
		for i, pick := range rapid.SliceOfN(rapid.IntRange(0, len(all)-1), 1, 4).Draw(t, "runs") {
			last = all[pick]
			command += fmt.Sprintf("echo '== %d =='; %s 2>&1 | cat\n", i, last.command)
			output += fmt.Sprintf("== %d ==\n%s", i, last.output)
		}
		if got := lastCheck(command, Result{Output: output}).Outcome; !strings.HasPrefix(last.want, got.String()) {
			t.Fatalf("%s: got %s, want %s", command, got, last.want)
		}
	})
}

func FuzzJudge(f *testing.F) {
	for _, c := range judgeCases {
		f.Add(c.command, c.output, c.exit)
	}
	for _, c := range readCases {
		f.Add(c[0], goPass, 0)
	}
	for _, r := range recordings(f) {
		f.Add(r.command, lastLines(r.output, 5), r.exit)
	}
	f.Fuzz(func(t *testing.T, command, output string, exit int) {
		steps := Read(command, "/app", Options{PowerShell: exit < 0})
		for _, v := range append(Judge(steps, Result{Output: output, Failed: exit > 0, Exit: exit}), Sniff(output)) {
			if v.FailedKinds&^v.Kinds != 0 || v.FailedKinds != 0 && v.Outcome != Failed || v.Passed < 0 {
				t.Fatalf("%q with %q: got %+v", command, output, v)
			}
		}
	})
}

func BenchmarkReadAndJudge(b *testing.B) {
	for b.Loop() {
		Judge(Read("npm test", "/app", Options{}), Result{Output: "> app@1.0.0 test\n> jest\n\nTests: 2 passed, 2 total\n"})
	}
}
