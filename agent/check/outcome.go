package check

import (
	"slices"
	"strings"

	"stopgate/agent/shell"
)

// checked judges a check. succeeded says that it is known to have exited with 0.
func (t *trial) checked(r *run, succeeded bool) Verdict {
	step, seen := r.step, &r.seen
	v := Verdict{Kinds: r.kinds(), Passed: seen.passed, Line: seen.success}
	switch {
	case !succeeded && seen.success == "" && !seen.tested && (seen.missing != "" || r.blamed && r.exit == exitNotFound):
		v.Outcome, v.Line = NotRun, seen.missing
	case r.empty():
		v.Outcome, v.Line = Empty, seen.empty
	case seen.onlyWarned():
		v.Outcome, v.Line = Passed, seen.failureLine
	case r.fails(succeeded), t.serverFailed(r), r.blamed && !r.stopped():
		v.Outcome, v.Line, v.FailedKinds, v.Undiagnosed = Failed, seen.failureLine, r.failedKinds(v.Kinds), !seen.failed() && r.flow.Whole()
		if v.Kinds |= v.FailedKinds; v.Line == "" {
			v.Line = t.lastLine(r)
		}
	case r.blamed && (!r.stopped() || step.Kinds != Run): // a server is meant to be stopped
	case succeeded && (!step.command().Conditional || t.hasOutput(r)), seen.success != "" && (seen.tested || step.Kinds != Test || seen.family == jvm), t.quiet(r):
		v.Outcome = Passed
		if v.Kinds&Test != 0 && (step.family.compiles() || seen.family.compiles()) {
			v.Kinds |= Build | Types
		}
		if step.family == jvm && step.Kinds&(Build|Test) == Build|Test && anyOf(step.command().Args(), "build verify install") {
			v.Kinds |= Lint // the project's linters are bound to these goals
		}
	case step.Kinds&Test != 0 && len(r.flow.Keep) > 0 && seen.failure.sense == nothing && !r.doubted && !r.crowded && t.hasOutput(r) && !t.troubled(r):
		// A test searched for what it logs shows that the code ran, and no more.
		v.Outcome, v.Kinds = Passed, Run
	}
	return v
}

// The exit statuses that a shell or timeout gives in a command's place.
const (
	exitTimedOut    = 124
	exitNotFound    = 127
	exitInterrupted = 130
	exitKilled      = 137
	exitTerminated  = 143
)

// stopped reports whether the command was ended from outside.
func (r *run) stopped() bool {
	return r.exit == exitTimedOut || r.exit == exitInterrupted || r.exit == exitKilled || r.exit == exitTerminated
}

// serverFailed reports whether a request ends by printing a status code that
// stands for no answer or a server's error.
func (t *trial) serverFailed(r *run) bool {
	asks := slices.ContainsFunc(r.step.command().Args(), func(arg string) bool { return strings.Contains(arg, "%{http_code}") })
	line := t.lastLine(r)
	return asks && shell.OneOf(line[strings.LastIndexAny(line, " :=")+1:], "000 500 502 503 504")
}

// empty reports whether a test run is known to have run no test.
func (r *run) empty() bool {
	seen := &r.seen
	if !seen.ranNothing() || r.step.Kinds&Test == 0 {
		return false
	}
	// Go and Cargo report on each package, and a filter may have dropped the rest.
	perPackage := seen.family == golang && !r.step.countsPackages(seen.summaries) || strings.HasPrefix(seen.empty, "test result:") && !r.step.Filtered
	// A lone report from a run by name is most likely the only one.
	lone := len(r.flow.Keep) == 0 && !r.flow.Altered && seen.summaries == 1 && r.step.Filtered
	return !perPackage || r.flow.Whole() || lone
}

// fails weighs the signs of failure against an exit status of 0, if that is known.
func (r *run) fails(succeeded bool) bool {
	// Without the end of a suite's output, an error may be one that a test provoked.
	unfinished := r.step.Kinds&Test != 0 && r.step.Kinds&Run == 0 && (r.flow.Head || len(r.flow.Keep) > 0) || r.hushed()
	switch seen := &r.seen; seen.failure.sense {
	case fails:
		if r.step.Kinds == Run && (seen.failedKinds == Test && !ofTests(seen.failureLine) || !seen.erred && r.timed()) {
			return false
		}
		// A script may swallow its tool's status, but a suite that ends well and
		// exits with 0 only printed the failure, or passed on a retry.
		return !succeeded || !seen.endsWell && (r.step.Kinds != Run || seen.failedKinds&Test != 0)
	case faults:
		return !succeeded || seen.success == "" && !r.crowded && r.step.Kinds&Run == 0
	case crashes:
		return !succeeded && !unfinished || seen.failure.kinds == Run
	case errs:
		return !succeeded && !unfinished && seen.success == "" && r.step.Kinds&Run == 0 && !seen.tested
	}
	return false
}

// ofTests tells a count of tests from a program's count of its own work, as in "40 succeeded, 2 failed".
func ofTests(line string) bool {
	return mentions([]string{line}, "pass", "test", "spec", "example", "assert", "通过") || strings.Contains(line, "FAIL")
}

// timed reports whether the command runs under a time limit, which a task runner reports as a failure.
func (r *run) timed() bool { return strings.Contains(r.step.Text, "timeout ") }

// hushed reports whether the command is a test runner that has nothing to say
// unless it fails, and then says so in its last lines.
func (r *run) hushed() bool {
	return r.step.family == jvm && anyOf(r.step.command().Args(), "-q --quiet")
}

// kinds refines a step's kinds by its output.
func (r *run) kinds() Kind {
	kinds, shown := r.step.Kinds, r.seen.kinds|r.announced
	if r.step.task == "" && kinds&Run == 0 {
		return kinds
	}
	// Tests always speak, so where all output is there, their silence means none ran.
	if r.step.Vague && kinds&suite == suite && shown != 0 && shown&Test == 0 && r.flow.Whole() {
		kinds &^= Test
	}
	// A task with a name of its own may have run any check before the part that is shown.
	if r.step.task != "" && r.step.Vague && kinds == Run && shown&suite != 0 && r.flow.Tail {
		kinds |= static
	}
	return kinds | shown
}

// failedKinds narrows a failure to the kinds that the output names. What the
// step was plainly run for fails with it, unless that was seen to pass.
func (r *run) failedKinds(kinds Kind) Kind {
	named := r.seen.failedKinds
	if named == 0 && r.seen.failure.kinds == static {
		named = kinds & static
	}
	switch {
	case named == 0:
		return kinds
	case r.step.Vague:
		return named
	case r.seen.endsWell:
		return named | r.step.Kinds&^Test
	}
	return named | r.step.Kinds
}

// quiet reports whether a check whose status is hidden passed, as far as its
// output tells: it would have shown a failure, and shows none.
func (t *trial) quiet(r *run) bool {
	c, flow := r.step.command(), &r.flow
	errorsShown := c.Stderr.To == shell.Shown || flow.To == shell.Shown && c.Stderr == c.Stdout
	output := t.hasOutput(r)
	switch kinds := r.step.Kinds; {
	case r.doubted && (!r.diagnoses() || !output):
		return false
	case flow.To != shell.Shown:
		return kinds&Test == 0 && c.Stderr.To == shell.Shown && (kinds == Run || r.step.family.compiles()) && !t.troubled(r)
	case flow.Counted:
		return (seeksFailure(flow.Keep) || len(flow.Keep) == 0 && kinds&Test == 0) && slices.Contains(t.lines[r.from:r.to], "0")
	case kinds == Run:
		return output || errorsShown && len(flow.Keep) == 0
	case r.seen.tested, r.hushed() && errorsShown && !flow.Head && len(flow.Keep) == 0 && !flow.Altered:
		return true
	case r.seen.failure.sense != nothing, t.troubled(r):
		return false
	case len(flow.Keep) > 0:
		// A search for successes that finds none is not good news.
		return kinds&Test == 0 || seeksFailure(flow.Keep) && (output || !seeksSuccess(flow.Keep))
	case kinds&Test != 0 && !r.step.Vague:
		return (flow.Altered || errorsShown) && !output || output && (!flow.Head || flow.Altered)
	}
	return output || errorsShown || !r.step.family.compiles()
}

// diagnoses reports whether the step is a compiler or linter whose failures
// have a form that is known.
func (r *run) diagnoses() bool {
	return r.step.task == "" && r.step.family != anyFamily && r.step.Kinds&^static == 0
}

func seeksFailure(patterns []string) bool {
	return mentions(patterns, "fail", "err", "panic", "✗", "✖", "not ok")
}

func seeksSuccess(patterns []string) bool { return mentions(patterns, "pass", "^ok", "ok|", "tests") }

func mentions(patterns []string, words ...string) bool {
	text := strings.ToLower(strings.Join(patterns, " "))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func (t *trial) hasOutput(r *run) bool { return t.lastLine(r) != "" }

func (t *trial) lastLine(r *run) string {
	for _, line := range slices.Backward(t.lines[r.from:r.to]) {
		if line != "" {
			return line
		}
	}
	return ""
}

// troubled reports whether a command's lines speak of a failure that no other
// command accounts for.
func (t *trial) troubled(r *run) bool {
	for i := range t.runs {
		other := &t.runs[i]
		if other != r && other.from == r.from && other.listens() && (r.diagnoses() && !other.diagnoses() || other.seen.failure.sense != nothing || other.seen.success != "") {
			return false
		}
	}
	if t.troubledBefore == nil {
		t.troubledBefore = make([]int, len(t.lines)+1)
		for i, line := range t.lines {
			if t.troubledBefore[i+1] = t.troubledBefore[i]; troubled(line) {
				t.troubledBefore[i+1]++
			}
		}
	}
	return !r.crowded && t.troubledBefore[r.to] > t.troubledBefore[max(r.from, r.calm)]
}
