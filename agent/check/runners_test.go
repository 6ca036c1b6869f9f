package check

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// A recording is one run of a tool from testdata/runners.
type recording struct {
	name, command, output string
	exit                  int
	want                  string // the outcome, and the pass count if it is not left open
}

func recordings(tb testing.TB) []recording {
	tb.Helper()
	paths, err := filepath.Glob("../../testdata/runners/*.txtar")
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no recordings: %v", err)
	}
	var all []recording
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		for _, file := range archive.Files {
			parts := strings.SplitN(strings.ReplaceAll(string(file.Data), "\r\n", "\n"), "\n", 3)
			r := recording{name: filepath.Base(path) + "/" + file.Name, command: strings.TrimPrefix(parts[0], "$ "), output: parts[2]}
			if _, err := fmt.Sscanf(parts[1], "exit %d,", &r.exit); err != nil {
				tb.Fatalf("%s: %v", r.name, err)
			}
			_, r.want, _ = strings.Cut(parts[1], "want ")
			all = append(all, r)
		}
	}
	return all
}

func lastLines(text string, n int) string {
	lines := strings.SplitAfter(text, "\n")
	return strings.Join(lines[max(0, len(lines)-n-1):], "")
}

func lastCheck(command string, r Result) Verdict {
	var last Verdict
	steps := Read(command, "/home/dev/app", Options{})
	for i, v := range Judge(steps, r) {
		if steps[i].Role == Check {
			last = v
		}
	}
	return last
}

// Each recording must give its outcome however the status is hidden and the
// text is dressed.
func TestRecordings(t *testing.T) {
	for _, r := range recordings(t) {
		coloured := "\x1b[1m" + strings.ReplaceAll(r.output, "\n", "\x1b[0m\r\n\x1b[31m")
		for _, form := range []struct {
			suffix string
			result Result
		}{
			{"", Result{Output: r.output, Failed: r.exit != 0, Exit: r.exit}},
			{" 2>&1 | cat", Result{Output: r.output}},
			{" 2>&1 | tail -15", Result{Output: lastLines(r.output, 15)}},
			{" || true", Result{Output: coloured}},
			{`; echo "status=$?"`, Result{Output: fmt.Sprintf("%sstatus=%d\n", r.output, r.exit)}},
			{" >run.log 2>&1; tail -n 20 run.log", Result{Output: lastLines(r.output, 20)}},
		} {
			v := lastCheck(r.command+form.suffix, form.result)
			if got := v.Outcome.String(); got != r.want && fmt.Sprint(got, " ", v.Passed) != r.want {
				t.Errorf("%s: %s%s: got %s %d (%q), want %s", r.name, r.command, form.suffix, got, v.Passed, v.Line, r.want)
			}
		}
	}
}

// Without the command, an outcome may be missed but never turned round, and
// that of a test run is not missed.
func TestSniffRecordings(t *testing.T) {
	for _, r := range recordings(t) {
		got := Sniff(r.output).Outcome
		step := Read(r.command, "", Options{})[0]
		if strings.HasPrefix(r.want, got.String()) || got == Unknown && (step.Kinds != Test || r.want == "not run" || strings.Contains(r.name, "syntax")) || step.CI {
			continue
		}
		t.Errorf("%s: got %s, want %s", r.name, got, r.want)
	}
}
