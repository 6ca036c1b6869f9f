package check

import (
	"slices"
	"strings"

	"stopgate/agent/shell"
)

// sightings fold the signals of one command, in order.
type sightings struct {
	failure     signal // the strongest sign of failure that still stands
	failureLine string
	failedKinds Kind
	success     string // the latest summary of success
	empty       string // the latest summary of no tests
	missing     string
	kinds       Kind // what was seen to run
	family      family
	passed      int
	counted     int  // a count given ahead of the summary
	summaries   int  // of tests
	spoke       bool // it printed something that shows it ran
	tested      bool // some test passed
	warned      bool // it listed findings that are no errors
	erred       bool // it showed a failure of its own, beyond a task runner's word that it failed
	endsWell    bool // its last summary is not one of failure
}

// onlyWarned reports whether the one sign of failure follows from findings that are no errors.
func (s *sightings) onlyWarned() bool {
	return s.warned && (s.failedKinds == Lint || s.failedKinds == 0 && s.endsWell)
}

// ranNothing reports whether no test ran, and nothing failed but the runner for that reason.
func (s *sightings) ranNothing() bool {
	return s.empty != "" && !s.tested && (!s.failed() || s.failure.kinds == 0 && s.failure.sense == fails)
}

func (s *sightings) failed() bool {
	return s.failure.sense == fails || s.failure.sense == faults || s.failure.sense == crashes
}

// add folds in one signal. onlyTests says that the command runs nothing but
// tests, so a diagnostic before a pass was printed by one of them.
func (s *sightings) add(sig signal, line string, onlyTests bool) {
	if sig.kinds == Test || sig.kinds == Lint || sig.kinds&Lint == 0 && sig.kinds != Run {
		s.kinds |= sig.kinds
	}
	if s.family == anyFamily {
		s.family = sig.family
	}
	s.spoke = s.spoke || sig.kinds != 0 && sig.kinds != static && sig.sense <= fails || sig.kinds == Lint
	switch sig.sense {
	case progress:
		s.tested = s.tested || sig.kinds == Test
		s.counted += sig.passed
	case warns:
		s.warned = true
	case passes:
		s.pass(sig, line, onlyTests)
	case noTests:
		s.empty = line
		s.summaries++
	case missing:
		s.missing = line
	case fails, faults, crashes, errs:
		// Python prints a test's buffered output, and errors that it ignores at exit,
		// after a verdict that they do not change.
		if sig.sense == crashes && s.endsWell && (strings.HasPrefix(s.success, "OK") || match("* passed* in *", s.success)) {
			return
		}
		s.erred = s.erred || sig.sense != fails || sig.kinds != 0
		if sig.sense <= faults {
			if sig.kinds != static { // that says only that it was no test
				s.failedKinds |= sig.kinds
			}
			s.passed += sig.passed
			s.endsWell = s.endsWell && sig.sense != fails
		}
		// A count says more than the line of one failure.
		if s.failure.sense == nothing || sig.sense < s.failure.sense || sig.sense == s.failure.sense && (sig.last && sig.family == anyFamily || sig.sense == crashes) {
			s.failure, s.failureLine = sig, line
		}
	}
}

func (s *sightings) pass(sig signal, line string, onlyTests bool) {
	tests := sig.kinds == Test || line == "OK" && s.counted > 0
	if tests || !s.tested {
		s.success = line
	}
	if tests {
		s.tested, s.endsWell = true, true
		s.passed += sig.passed
		s.summaries++
		if s.missing = ""; sig.passed == 0 {
			s.passed, s.counted = s.passed+s.counted, 0
		}
	}
	cleared := s.failure.sense >= crashes && (tests || sig.kinds == 0 && line != "OK") ||
		s.failure.sense == fails && tests && onlyTests && s.failure.kinds != 0 && s.failure.kinds&Test == 0 && s.failedKinds&Test == 0 ||
		s.failure.sense == faults && tests && !sig.nested && (onlyTests || s.failedKinds == Test) && (s.failure.kinds != Test || sig.passed > 0 || sig.kinds == 0)
	if cleared {
		s.failure, s.failureLine, s.failedKinds = signal{}, "", 0
	}
}

// listens reports whether a step's output is read for signals.
func (r *run) listens() bool {
	return r.step.Role == Check && !r.step.CI || r.step.Role == Commit || r.step.Role == Opaque
}

// accepts reports whether the step could have printed the signal.
func (s *Step) accepts(sig signal) bool {
	switch {
	case s.Role != Check:
		return true
	case s.task == "" && s.family != anyFamily && sig.family != anyFamily && s.family != sig.family:
		return false
	case s.Kinds == Run && shell.OneOf(s.Tool, probePrograms):
		return sig.kinds == Run // the rest is what the service answered
	case s.Kinds&^Deploy == Run && !s.Vague:
		return sig.kinds == 0 || sig.kinds&(Test|Run) != 0 || s.family.compiles() && sig.sense != passes
	case sig.kinds == 0 || s.Vague || s.Kinds&Run != 0 && sig.kinds == Test || sig.kinds&s.Kinds != 0:
		return true
	}
	// Anything that runs code may have to compile it first.
	return sig.kinds&Build != 0 && sig.kinds&Test == 0 && sig.sense != passes
}

// attribute gives each signal to a command. Commands print in order, so the
// owner is the first that fits, from the owner of the last telling signal on.
func (t *trial) attribute() {
	var listeners []int
	for i := range t.runs {
		if r := &t.runs[i]; r.listens() && (r.flow.To == shell.Shown && !r.flow.Counted || t.commands[i].Stderr.To == shell.Shown) {
			listeners = append(listeners, i)
		}
	}
	for n, line := range t.lines {
		for len(listeners) > 0 && t.runs[listeners[0]].to <= n {
			listeners = listeners[1:]
		}
		open := 0
		for open < len(listeners) && t.runs[listeners[open]].from <= n {
			open++
		}
		if line == "" || open == 0 {
			continue
		}
		if at := t.banner(line, listeners[:open]); at >= 0 {
			listeners = listeners[at:]
			continue
		}
		sig := readSignal(line)
		if sig.sense == nothing {
			continue
		}
		at := t.owner(sig, line, listeners[:open])
		if at < 0 {
			continue
		}
		r := &t.runs[listeners[at]]
		if r.crowded && (sig.nested && sig.sense == faults || sig.sense == errs) {
			continue
		}
		if sig.coverage && r.step.Part {
			sig.sense = warns // part of a suite cannot reach the whole suite's coverage
		}
		if r.shrugsOff(sig, line) {
			r.seen.failure, r.seen.failureLine, r.calm = signal{}, "", n+1
			sig.sense = progress
		}
		r.seen.add(sig, line, r.step.Kinds == Test && r.announced&static == 0)
		if sig.kinds == Test && sig.sense > progress && sig.sense <= fails {
			listeners = listeners[at:]
			r.ended = sig.last || t.endsGoTest(r, n)
		}
	}
}

// shrugsOff reports whether a line shows the error before it to be harmless: the work went on, or only "head" stopped reading.
func (r *run) shrugsOff(sig signal, line string) bool {
	if r.seen.failure.sense == crashes {
		return r.flow.Head && strings.HasPrefix(line, "BrokenPipeError")
	}
	return r.seen.failure.sense == errs && sig.sense == progress && startsWithTick(line)
}

// endsGoTest reports whether line n closes a run of "go test". A run that
// fails and names packages adds a bare FAIL after the last of their lines.
func (t *trial) endsGoTest(r *run, n int) bool {
	switch line := t.lines[n]; {
	case line == "FAIL":
		return n > 0 && (match("FAIL\t*", t.lines[n-1]) || match("ok  *", t.lines[n-1]) || match("?  *", t.lines[n-1]))
	case r.seen.failed():
		return match("FAIL\t*", line) && r.step.countsPackages(0)
	}
	return r.step.countsPackages(r.seen.summaries)
}

// countsPackages reports whether "go test" has reported on every package that it names.
func (s *Step) countsPackages(reported int) bool {
	if s.Tool != "go test" {
		return false
	}
	packages := 0
	for _, arg := range s.command().Args() {
		if strings.HasSuffix(arg, "...") {
			return false
		}
		if strings.HasPrefix(arg, ".") {
			packages++
		}
	}
	return reported >= packages
}

// owner returns the position among candidates of the signal's command, or -1.
func (t *trial) owner(sig signal, line string, candidates []int) int {
	best, bestRank := -1, 0
	for at, i := range candidates {
		r := &t.runs[i]
		rank := 0
		switch accepts := r.step.accepts(sig); {
		case sig.sense == missing && strings.Contains(line, "not found") && strings.Contains(line, t.commands[i].Name()):
			rank = 5
		case (sig.sense == fails && sig.kinds == 0 || sig.sense == missing) && namesTask(line, r.step.task):
			rank = 5
		case sig.sense == missing && strings.Contains(line, "command not found") && r.step.task == "":
		case accepts && r.step.Kinds&^static == 0 && r.step.Role == Check && (sig.sense == errs || sig.sense == crashes):
			rank = 1 // compilers and linters have diagnostics of their own
		case accepts && r.step.Role == Check && r.step.Kinds == Run && sig.kinds&^Run != 0:
			rank = 2
		case accepts && r.step.Role == Check && !r.ended && (sig.kinds != 0 || sig.sense != fails || !r.seen.endsWell):
			rank = 4
		case accepts && r.step.Role == Check:
			rank = 3
		case accepts, r.step.task != "": // a task may do more than its name says
			rank = 2
		}
		if rank > bestRank || rank == 3 && bestRank == 3 {
			best, bestRank = at, rank
		}
	}
	return best
}

// namesTask reports whether a task runner's line of failure names the task: in quotes, in brackets or as make does.
func namesTask(line, task string) bool {
	return task != "" && slices.Contains(strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune("\"'`[] ", c) }), task)
}

// maxBanners is how many of a task runner's announcements are parsed in one output.
const maxBanners = 24

// banner reads the line by which a task runner announces a script or a command:
// "> app@1.0.0 lint", "> eslint .", "$ tsc", "[lint] $ go vet". It returns the
// position among candidates of the task that it belongs to, or -1.
func (t *trial) banner(line string, candidates []int) int {
	if line[0] == '[' {
		_, line, _ = strings.Cut(line, "] ")
	}
	at := slices.IndexFunc(candidates, func(i int) bool { return t.runs[i].step.task != "" || t.runs[i].step.Role == Commit })
	if at < 0 || t.banners == maxBanners {
		return -1
	}
	if strings.HasPrefix(line, "> ") || strings.HasPrefix(line, "$ ") {
		line = line[2:]
	} else if first, _, _ := strings.Cut(line, " "); !strings.HasPrefix(t.runs[candidates[at]].step.Tool, "make") || !shell.OneOf(first, recipePrograms) {
		return -1
	}
	if fields := strings.Fields(line); len(fields) > 1 && strings.LastIndexByte(fields[0], '@') > 0 {
		if named := slices.IndexFunc(candidates, func(i int) bool { return t.runs[i].step.task == fields[1] }); named >= 0 {
			t.runs[candidates[named]].seen.spoke = true
			return named
		}
		return at
	}
	t.banners++
	found := false
	for _, step := range Read(line, "", Options{}) {
		if step.Role == Check && step.Kinds&suite != 0 && !step.Vague {
			// Of several tasks, it is the first whose name fits the tool.
			at = max(at, slices.IndexFunc(candidates, func(i int) bool { return t.runs[i].step.task != "" && t.runs[i].step.Kinds&step.Kinds != 0 && !found }))
			t.runs[candidates[at]].announced |= step.Kinds
			found = true
		}
	}
	if !found {
		return -1
	}
	return at
}

// recipePrograms start the lines by which make shows a recipe that checks something.
const recipePrograms = "go golangci-lint cargo npm npx pnpm yarn uv poetry python python3 pytest ruff mypy tsc eslint gcc cc g++ clang bundle mix dotnet swift shellcheck"
